<launch>
  <arg name="catalogue"/>
  <arg name="points" default="/camera/depth_registered/points"/>
  <arg name="top" default="5"/>
  <arg name="frame_prefix" default="source"/>
  <node pkg="pcl_copydetect" type="check_copies_node" name="check_copies" output="screen" required="true">
    <remap from="points" to="$(arg points)"/>
    <param name="catalogue" value="$(arg catalogue)" type="str"/>
    <param name="top" value="$(arg top)" type="int"/>
    <param name="frame_prefix" value="$(arg frame_prefix)" type="str"/>
  </node>
</launch>
