<?xml version="1.0"?>
<!-- The arguments that say where the suit and the force sensor are. -->
<launch>
  <arg name="port" default="9763" description="The UDP port that MVN sends to"/>
  <arg name="character" default="0" description="MVN's id of the person"/>
  <arg name="sender" default="" description="The address of MVN's computer, to take no other's datagrams"/>
  <arg name="netft" default="" description="The address of a Net F/T box"/>
</launch>
