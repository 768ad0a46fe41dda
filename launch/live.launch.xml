<?xml version="1.0"?>
<!-- Contact forces from a live Xsens suit, markers, joint positions or tf frames. -->
<launch>
  <include file="$(find-pkg-share kinodyn_bringup)/launch/include/device_arguments.xml"/>
  <include file="$(find-pkg-share kinodyn_bringup)/launch/include/sensing_arguments.xml"/>

  <group>
    <let name="recording" value=""/>
    <let name="folder" value=""/>
    <include file="$(find-pkg-share kinodyn_bringup)/launch/include/sensing_nodes.xml"/>
  </group>
</launch>
