<?xml version="1.0"?>
<!--
  The visualizer and RViz. The file that includes this one sets "composed", since the pipeline has
  a visualizer of its own, and "replaying", since RViz must then follow the player's clock.
-->
<launch>
  <node pkg="kinodyn_nodes" exec="visualizer" output="screen" unless="$(var composed)">
    <param from="$(var params)"/>
  </node>
  <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share kinodyn_bringup)/config/kinodyn.rviz" if="$(var rviz)">
    <param name="use_sim_time" value="$(var replaying)"/>
  </node>
</launch>
