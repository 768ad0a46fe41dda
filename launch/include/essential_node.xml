<?xml version="1.0"?>
<!--
  Starts "executable", a node without which the others are of no use: the launch ends when it does.
  It is offered every argument as a parameter, and takes those that it declares.
-->
<launch>
  <node pkg="kinodyn_nodes" exec="$(var executable)" output="screen" on_exit="shutdown">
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
    <!-- A launch file declares only the arguments of its own source of poses. -->
    <param name="port" value="$(var port '')" type="str"/>
    <param name="character" value="$(var character '')" type="str"/>
    <param name="rate" value="$(var rate '')" type="str"/>
    <param name="loop" value="$(var loop '')" type="str"/>
  </node>
</launch>
