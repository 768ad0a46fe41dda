<?xml version="1.0"?>
<!-- The arguments of every launch file that estimates forces. An empty one counts as not given. -->
<launch>
  <arg name="namespace" default="" description="For a second person: topics and frames start with it"/>
  <include file="$(find-pkg-share kinodyn_bringup)/launch/include/source_arguments.xml"/>
  <arg name="mass" default="" description="The person's, in kg"/>
  <arg name="subject" default="" description="A YAML file with name, mass, height and sex"/>
  <arg name="sex" default="" description="female or male"/>
  <arg name="height" default="" description="The person's, in m"/>
  <arg name="scene" default="" description="What can be touched and what is carried"/>
  <arg name="rig" default="" description="The force sensors"/>
  <arg name="method" default="" description="default, min-l2, wbn-d or wbn-f"/>
  <arg name="model" default="" description="Weights from kinodyn train"/>
  <arg name="composed" default="false" description="Run all nodes in one process"/>
  <include file="$(find-pkg-share kinodyn_bringup)/launch/include/display_arguments.xml"/>
  <arg name="params" default="$(find-pkg-share kinodyn_bringup)/config/nodes.yaml" description="A file of further parameters"/>

  <push_ros_namespace namespace="$(var namespace)"/>
</launch>
