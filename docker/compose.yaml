# MASS=70 SOURCE=markers docker compose -f docker/compose.yaml up live
# docs/installing.md explains the variables.
x-kinodyn: &kinodyn
  image: kinodyn
  build: {context: .., dockerfile: docker/Dockerfile}
  network_mode: host  # for MVN's datagrams, for nodes outside the container, and for the web view on loopback
  ipc: host
  init: true
  environment:
    - DISPLAY
    - ROS_DOMAIN_ID
    - ROS_AUTOMATIC_DISCOVERY_RANGE=${DISCOVERY:-LOCALHOST}
  volumes:
    - /tmp/.X11-unix:/tmp/.X11-unix
    # The nodes run as the owner of this folder, so Docker must not make it as root.
    - type: bind
      source: ${DATA:-..}
      target: /data
      bind: {create_host_path: false}

services:
  replay:
    <<: *kinodyn
    command: >
      ros2 launch kinodyn_bringup replay.launch.xml "recording:=${RECORDING:-/opt/kinodyn/bags/walk.mcap}" loop:=true
      ${MASS:+mass:=$MASS} source:=${SOURCE:-xsens} viewer:=${VIEWER:-web} ${ARGS:-}
  live:
    <<: *kinodyn
    profiles: [live]
    command: >
      ros2 launch kinodyn_bringup live.launch.xml
      ${MASS:+mass:=$MASS} source:=${SOURCE:-xsens} viewer:=${VIEWER:-web} ${ARGS:-}
  record:
    <<: *kinodyn
    profiles: [record]
    command: >
      ros2 launch kinodyn_bringup record.launch.xml folder:=out/trials
      ${MASS:+mass:=$MASS} source:=${SOURCE:-xsens} viewer:=${VIEWER:-web} ${ARGS:-}
  predict:
    <<: *kinodyn
    profiles: [predict]
    command: ros2 launch kinodyn_bringup predict.launch.xml viewer:=${VIEWER:-web} ${ARGS:-}
