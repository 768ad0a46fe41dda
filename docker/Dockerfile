FROM ros:jazzy

RUN apt-get update \
    && apt-get install -y --no-install-recommends make python3-venv ros-jazzy-rviz2 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/kinodyn
COPY . .
# This also compiles the numerical code, for the processor of the machine that builds the image.
RUN . /opt/ros/jazzy/setup.sh && make setup

ENTRYPOINT ["bash", "-c", "source /opt/kinodyn/install/setup.bash && PATH=/opt/kinodyn/.venv/bin:$PATH exec \"$@\"", "--"]
CMD ["ros2", "launch", "kinodyn_bringup", "replay.launch.xml", "recording:=bags/walk.mcap", "loop:=true"]
