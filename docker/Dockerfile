FROM ros:jazzy

RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv ros-jazzy-rviz2 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/kinodyn

# The dependencies, for a project that is still empty, so that this layer outlives changes to the code.
COPY --chmod=755 Makefile ros.mk pyproject.toml ./
RUN mkdir src && touch README.md && PIP_NO_CACHE_DIR=1 make .venv/.installed && rm .venv/.installed

# The numerical code is compiled for every processor of this architecture, not only the one that builds the image.
# The library reads the definitions of its messages from kinodyn_interfaces.
ENV NUMBA_CPU_NAME=generic
COPY --chmod=755 src/kinodyn src/kinodyn
COPY --chmod=755 src/kinodyn_interfaces src/kinodyn_interfaces
RUN PIP_NO_CACHE_DIR=1 make environment

# Whoever runs the image cannot write to it, so Python's bytecode is made here too.
COPY --chmod=755 . .
RUN make --assume-old=.venv/.installed ros-build && .venv/bin/python -m compileall -q src build/kinodyn_interfaces

# The entrypoint runs each command as the owner of this folder. Mount yours over it.
RUN install --directory --owner 1000 --group 1000 /data
WORKDIR /data

STOPSIGNAL SIGINT
ENTRYPOINT ["/opt/kinodyn/docker/entrypoint.sh"]
CMD ["ros2", "launch", "kinodyn_bringup", "replay.launch.xml", "recording:=/opt/kinodyn/bags/walk.mcap", "loop:=true", "viewer:=web"]
