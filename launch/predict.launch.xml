<?xml version="1.0"?>
<!-- The predict_motion service. A request with show set plays in the viewer. -->
<launch>
  <arg name="namespace" default="" description="Services and topics start with it"/>
  <arg name="viewer" default="none" description="Where a prediction is shown: rviz, web or none"/>
  <include file="$(find-pkg-share kinodyn_bringup)/launch/include/display_arguments.xml"/>
  <arg name="params" default="$(find-pkg-share kinodyn_bringup)/config/nodes.yaml" description="A file of further parameters"/>

  <push_ros_namespace namespace="$(var namespace)"/>

  <group>
    <let name="composed" value="false"/>
    <let name="replaying" value="false"/>
    <include file="$(find-pkg-share kinodyn_bringup)/launch/include/display_nodes.xml"/>
  </group>

  <node pkg="kinodyn_nodes" exec="motion_prediction" output="screen" on_exit="shutdown">
    <param from="$(var params)"/>
  </node>
</launch>
