<?xml version="1.0"?>
<!--
  The visualizer and the viewers. The file that includes this one sets "composed", since the pipeline has
  a visualizer of its own, and "replaying", since RViz must then follow the player's clock.

  Include it before any other node: launch leaves processes behind if it meets a wrong argument after starting them.
-->
<launch>
  <let name="needs_visualizer" value="$(not $(var composed))"/>
  <let name="wants_rviz" value="$(if $(equals _$(var rviz) _) $(equals $(var viewer) rviz) $(var rviz))"/>
  <let name="has_rviz" value="$(eval '&quot;rviz2&quot; in ament_index_python.get_resources(&quot;packages&quot;)' ament_index_python)"/>

  <group if="$(var wants_rviz)">
    <node pkg="rviz2" exec="rviz2" args="-d $(find-pkg-share kinodyn_bringup)/config/kinodyn.rviz" if="$(var has_rviz)">
      <param name="use_sim_time" value="$(var replaying)"/>
    </node>
    <log message="RViz is not installed, so the launch goes on without it; viewer:=web shows the person in a browser." unless="$(var has_rviz)"/>
  </group>

  <node pkg="kinodyn_nodes" exec="visualizer" output="screen" if="$(var needs_visualizer)">
    <param from="$(var params)"/>
  </node>

  <!-- It has a process of its own even beside the pipeline, so that the forces go on if it fails. -->
  <node pkg="kinodyn_nodes" exec="web_viewer" output="screen" if="$(equals $(var viewer) web)">
    <param from="$(var params)"/>
    <param name="viewer_port" value="$(var viewer_port)" type="str"/>
  </node>
</launch>
