#pragma once

#include "ros/recogniser.h"

// ROS 1 and ROS 2 give their messages the same fields, so these serve both.
namespace pcl_copydetect::nodes {

template <typename PointCloud2>
pcl::PCLPointCloud2 fromMessage(const PointCloud2& message) {
  pcl::PCLPointCloud2 cloud;
  cloud.header.frame_id = message.header.frame_id;
  std::tie(cloud.width, cloud.height, cloud.point_step, cloud.row_step) =
      std::tie(message.width, message.height, message.point_step, message.row_step);
  cloud.is_bigendian = message.is_bigendian;
  cloud.data = message.data;
  for (const auto& field : message.fields)
    cloud.fields.push_back({field.name, field.offset, field.datatype, field.count});
  return cloud;
}

template <typename Triple>
void assign(Triple& triple, const Eigen::Vector3d& vector) {
  std::tie(triple.x, triple.y, triple.z) = std::tuple(vector.x(), vector.y(), vector.z());
}

template <typename TfMessage, typename Header>
TfMessage framesOf(const Outcome& outcome, const Header& header) {
  TfMessage message;
  for (const Placement& placement : outcome.placements) {
    if (placement.frame.empty()) continue;
    auto& frame = message.transforms.emplace_back();
    frame.header = header;
    frame.child_frame_id = placement.frame;
    const Eigen::Quaterniond turn(placement.pose.linear());
    assign(frame.transform.translation, placement.pose.translation());
    assign(frame.transform.rotation, turn.vec());
    frame.transform.rotation.w = turn.w();
  }
  return message;
}

/// Each model with its name: blue if it is sure, and grey if it is a guess. The last frame's markers are cleared.
template <typename MarkerArray, typename Header>
MarkerArray markersOf(const Outcome& outcome, const Header& header) {
  MarkerArray message;
  using Marker = typename decltype(message.markers)::value_type;
  Marker blank;
  blank.header = header;
  blank.pose.orientation.w = 1;
  message.markers.push_back(blank);
  message.markers.back().action = Marker::DELETEALL;
  for (const Placement& placement : outcome.placements) {
    Marker shape = blank;
    shape.ns = "models";
    shape.id = static_cast<int>(message.markers.size());
    auto& colour = shape.color;
    std::tie(colour.r, colour.g, colour.b, colour.a) =
        placement.sure ? std::tuple(0.2F, 0.6F, 0.9F, 0.8F) : std::tuple(0.6F, 0.6F, 0.6F, 0.4F);
    Marker label = shape;
    Eigen::AlignedBox3d box;
    for (const Eigen::Vector3d& corner : placement.corners) {
      assign(shape.points.emplace_back(), corner);
      box.extend(corner);
    }
    shape.type = placement.is_mesh ? int{Marker::TRIANGLE_LIST} : int{Marker::POINTS};
    assign(shape.scale, Eigen::Vector3d::Constant(placement.is_mesh ? 1 : box.diagonal().norm() / 100));
    label.ns = "names";
    label.type = Marker::TEXT_VIEW_FACING;
    label.text = placement.label;
    label.scale.z = box.diagonal().norm() / 10;
    label.color.a = 1;
    assign(label.pose.position, box.min());
    message.markers.insert(message.markers.end(), {shape, label});
  }
  return message;
}

}  // namespace pcl_copydetect::nodes
