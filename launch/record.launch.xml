<?xml version="1.0"?>
<!-- As live.launch.xml, with each trial saved as a bag. -->
<launch>
  <arg name="folder" default="trials" description="Where the trials go"/>
  <include file="$(find-pkg-share kinodyn_bringup)/launch/include/device_arguments.xml"/>
  <include file="$(find-pkg-share kinodyn_bringup)/launch/include/sensing_arguments.xml"/>

  <group>
    <let name="recording" value=""/>
    <include file="$(find-pkg-share kinodyn_bringup)/launch/include/sensing_nodes.xml"/>
  </group>
</launch>
