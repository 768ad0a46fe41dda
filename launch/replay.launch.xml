<?xml version="1.0"?>
<!-- Contact forces from a bag or any motion file, at its own pace. -->
<launch>
  <arg name="recording" description="A bag or a motion file"/>
  <arg name="rate" default="1.0" description="Times real time"/>
  <arg name="loop" default="false" description="Start over at the end"/>
  <include file="$(find-pkg-share kinodyn_bringup)/launch/include/sensing_arguments.xml"/>

  <group>
    <let name="netft" value=""/>
    <let name="folder" value=""/>
    <include file="$(find-pkg-share kinodyn_bringup)/launch/include/sensing_nodes.xml"/>
  </group>
</launch>
