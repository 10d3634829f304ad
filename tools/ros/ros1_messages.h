#pragma once

#include <sensor_msgs/PointCloud2.h>
#include <std_msgs/String.h>
#include <tf2_msgs/TFMessage.h>
#include <visualization_msgs/MarkerArray.h>

#include <cstdint>
#include <memory>
#include <type_traits>

// ROS 1's messages in a form that compiles as C++23.
namespace pcl_copydetect::nodes {

/// Debian's messages ask their allocator for `rebind`, which C++20 took from std::allocator. This one has it, and
/// leaves their fields as plain strings and vectors.
struct MessageAllocator : std::allocator<void> {
  template <typename Value>
  struct rebind {
    using other = std::conditional_t<std::is_void_v<Value>, MessageAllocator, std::allocator<Value>>;
  };
};

using MarkerArray = visualization_msgs::MarkerArray_<MessageAllocator>;
using PointCloud2 = sensor_msgs::PointCloud2_<MessageAllocator>;
using String = std_msgs::String_<MessageAllocator>;
using TFMessage = tf2_msgs::TFMessage_<MessageAllocator>;

}  // namespace pcl_copydetect::nodes

// roscpp asks each vector's allocator for `rebind` too, so the vectors in these messages are sent by way of ours.
#define PCL_COPYDETECT_SERIALISE_VECTOR(Item) \
  template <>                                 \
  struct VectorSerializer<Item, std::allocator<Item>> : VectorSerializer<Item, MessageAllocator> {}

namespace ros::serialization {

using pcl_copydetect::nodes::MessageAllocator;
PCL_COPYDETECT_SERIALISE_VECTOR(std::uint8_t);
PCL_COPYDETECT_SERIALISE_VECTOR(geometry_msgs::Point_<MessageAllocator>);
PCL_COPYDETECT_SERIALISE_VECTOR(geometry_msgs::TransformStamped_<MessageAllocator>);
PCL_COPYDETECT_SERIALISE_VECTOR(sensor_msgs::PointField_<MessageAllocator>);
PCL_COPYDETECT_SERIALISE_VECTOR(std_msgs::ColorRGBA_<MessageAllocator>);
PCL_COPYDETECT_SERIALISE_VECTOR(visualization_msgs::Marker_<MessageAllocator>);

}  // namespace ros::serialization

#undef PCL_COPYDETECT_SERIALISE_VECTOR
