<?xml version="1.0"?>
<!-- The arguments that say where the poses come from. A source ignores those of the others. -->
<launch>
  <arg name="source" default="xsens" description="What captures the person, or what a replay imitates.">
    <choice value="xsens"/>
    <choice value="markers"/>
    <choice value="joints"/>
    <choice value="tf"/>
  </arg>
  <arg name="skeleton" default="" description="For joints: the order in which they come, such as smpl"/>
  <arg name="marker_map" default="" description="For markers and tf: a file that explains their names"/>
  <arg name="up_axis" default="" description="For markers, joints and tf: the sender's axis that points up"/>
  <arg name="person" default="" description="For markers and tf: one of several people"/>
  <arg name="world_frame" default="" description="For tf: the frame that is fixed to the room"/>
</launch>
