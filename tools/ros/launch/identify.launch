<launch>
  <arg name="catalogue"/>
  <arg name="points" default="/camera/depth_registered/points"/>
  <arg name="top" default="5"/>
  <arg name="scale" default="0.0"/>
  <arg name="scene" default="false"/>
  <arg name="unverified_frames" default="false"/>
  <arg name="frame_prefix" default="object"/>
  <node pkg="pcl_copydetect" type="identify_node" name="identify" output="screen" required="true">
    <remap from="points" to="$(arg points)"/>
    <param name="catalogue" value="$(arg catalogue)" type="str"/>
    <param name="top" value="$(arg top)" type="int"/>
    <param name="scale" value="$(arg scale)" type="double"/>
    <param name="scene" value="$(arg scene)" type="bool"/>
    <param name="unverified_frames" value="$(arg unverified_frames)" type="bool"/>
    <param name="frame_prefix" value="$(arg frame_prefix)" type="str"/>
  </node>
</launch>
