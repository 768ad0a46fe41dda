<?xml version="1.0"?>
<!-- The arguments that say where the person is shown. -->
<launch>
  <arg name="viewer" default="rviz" description="Where the person is shown; web is a page in the browser.">
    <choice value="rviz"/>
    <choice value="web"/>
    <choice value="none"/>
  </arg>
  <arg name="viewer_port" default="" description="The port of that page"/>
  <arg name="rviz" default="" description="true or false: start RViz or not, whatever the viewer"/>
</launch>
