<launch>
  <arg name="catalogue"/>
  <arg name="points" default="/camera/depth_registered/points"/>
  <arg name="top" default="5"/>
  <arg name="scale" default="0.0"/>
  <arg name="scene" default="false"/>
  <arg name="unverified_frames" default="false"/>
  <arg name="frame_prefix" default="object"/>
  <arg name="reliable" default="false"/>
  <node pkg="pcl_copydetect" exec="identify_node" name="identify" output="screen">
    <remap from="points" to="$(var points)"/>
    <param name="catalogue" value="$(var catalogue)" type="str"/>
    <param name="top" value="$(var top)" type="int"/>
    <param name="scale" value="$(var scale)" type="float"/>
    <param name="scene" value="$(var scene)" type="bool"/>
    <param name="unverified_frames" value="$(var unverified_frames)" type="bool"/>
    <param name="frame_prefix" value="$(var frame_prefix)" type="str"/>
    <param name="reliable" value="$(var reliable)" type="bool"/>
  </node>
</launch>
