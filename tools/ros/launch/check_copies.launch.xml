<launch>
  <arg name="catalogue"/>
  <arg name="points" default="/camera/depth_registered/points"/>
  <arg name="top" default="5"/>
  <arg name="frame_prefix" default="source"/>
  <arg name="reliable" default="false"/>
  <node pkg="pcl_copydetect" exec="check_copies_node" name="check_copies" output="screen">
    <remap from="points" to="$(var points)"/>
    <param name="catalogue" value="$(var catalogue)" type="str"/>
    <param name="top" value="$(var top)" type="int"/>
    <param name="frame_prefix" value="$(var frame_prefix)" type="str"/>
    <param name="reliable" value="$(var reliable)" type="bool"/>
  </node>
</launch>
