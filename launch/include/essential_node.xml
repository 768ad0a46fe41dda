<?xml version="1.0"?>
<!--
  Starts "executable", a node without which the others are of no use: the launch ends when it does.
  It is offered every argument as a parameter, and takes those that it declares.
-->
<launch>
  <!-- A <param> reaches the node without quotes, where the axis y would be true and the person 08 would be 8.0. -->
  <let name="quoted_up_axis" value='up_axis:="$(var up_axis)"'/>
  <let name="quoted_person" value='person:="$(var person)"'/>
  <let name="quoted_world_frame" value='world_frame:="$(var world_frame)"'/>

  <node pkg="kinodyn_nodes" exec="$(var executable)" output="screen" on_exit="shutdown"
        ros_args="-p $(var quoted_up_axis) -p $(var quoted_person) -p $(var quoted_world_frame)">
    <param from="$(var params)"/>
    <param name="mass" value="$(var mass)" type="str"/>
    <param name="subject" value="$(var subject)" type="str"/>
    <param name="sex" value="$(var sex)" type="str"/>
    <param name="height" value="$(var height)" type="str"/>
    <param name="scene" value="$(var scene)" type="str"/>
    <param name="rig" value="$(var rig)" type="str"/>
    <param name="method" value="$(var method)" type="str"/>
    <param name="model" value="$(var model)" type="str"/>
    <param name="recording" value="$(var recording)" type="str"/>
    <param name="netft" value="$(var netft)" type="str"/>
    <param name="folder" value="$(var folder)" type="str"/>
    <param name="source" value="$(var source)" type="str"/>
    <param name="skeleton" value="$(var skeleton)" type="str"/>
    <param name="marker_map" value="$(var marker_map)" type="str"/>
    <!-- A launch file declares either the arguments of the suit or those of the player. -->
    <param name="port" value="$(var port '')" type="str"/>
    <param name="character" value="$(var character '')" type="str"/>
    <param name="sender" value="$(var sender '')" type="str"/>
    <param name="rate" value="$(var rate '')" type="str"/>
    <param name="loop" value="$(var loop '')" type="str"/>
  </node>
</launch>
