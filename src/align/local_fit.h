#pragma once

#include "align/pose.h"
#include "describe/surface_graph.h"

namespace pcl_copydetect {

/// Where a neighbourhood of one shape lies on another: stretched along its own axes, then turned and shifted.
struct LocalPose {
  /// Any affine map.
  static LocalPose of(const Pose& pose);

  Pose pose = Pose::Identity();
  /// The rotation or reflection in it.
  Eigen::Matrix3f turn = Eigen::Matrix3f::Identity();

  Eigen::Matrix3f stretch() const { return turn.transpose() * pose.linear(); }
};

/// From 0 if the samples lie on `onto` to 1 if none is near it. Nearness is measured against `radius`, in
/// the frame of `onto`.
float misfitOf(const Neighbourhood& around, const Shape& onto, const Pose& pose, float radius);

/// What holds a fit where the surface does not: the stretch that it would rather have, and how firmly.
struct Stiffness {
  Eigen::Matrix3f stretch;
  float weight;
};

enum class Closest { kRough, kExact };

/// A few point-to-plane steps.
LocalPose fitted(const Neighbourhood& around, const Shape& onto, LocalPose start, const Stiffness& stiffness,
                 Closest how = Closest::kRough);

}  // namespace pcl_copydetect
