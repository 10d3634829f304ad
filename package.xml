<?xml version="1.0"?>
<package format="3">
  <name>pcl_copydetect</name>
  <version>1.1.0</version>
  <description>Copy detection and scan-to-CAD retrieval for the Point Cloud Library.</description>
  <!-- The format demands an address; this one is reserved and reaches nobody. -->
  <maintainer email="pcl_copydetect@example.org">The pcl_copydetect project</maintainer>
  <license>BSD-3-Clause</license>

  <buildtool_depend version_gte="4.4">cmake</buildtool_depend>
  <buildtool_depend>pkg-config</buildtool_depend>
  <depend>assimp-dev</depend>
  <depend>boost</depend>
  <depend>eigen</depend>
  <depend>fmt</depend>
  <depend>libarchive-dev</depend>
  <depend>libpcl-all-dev</depend>
  <depend>libssl-dev</depend>
  <depend>libzip-dev</depend>
  <depend>libsqlite3-dev</depend>
  <depend>nlohmann-json-dev</depend>
  <depend>pugixml-dev</depend>

  <depend condition="$ROS_VERSION == 1">roscpp</depend>
  <depend condition="$ROS_VERSION == 2">rclcpp</depend>
  <depend condition="$ROS_VERSION == 1 or $ROS_VERSION == 2">sensor_msgs</depend>
  <depend condition="$ROS_VERSION == 1 or $ROS_VERSION == 2">std_msgs</depend>
  <depend condition="$ROS_VERSION == 1 or $ROS_VERSION == 2">tf2_msgs</depend>
  <depend condition="$ROS_VERSION == 1 or $ROS_VERSION == 2">visualization_msgs</depend>
  <exec_depend condition="$ROS_VERSION == 2">launch_ros</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">launch_xml</exec_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
