#pragma once

#include "align/deformation.h"

namespace pcl_copydetect {

/// A bend, a twist and a taper along one axis, all at steady rates (Barr, 1984), as editors' deformers make them. Each
/// slice across the axis is scaled, and then carried along a screw motion.
struct Rod {
  Eigen::Vector3f axis = Eigen::Vector3f::UnitX();
  /// For each unit of length: the slices' turn, their drift from the axis, and their growth.
  Eigen::Vector3f turn = Eigen::Vector3f::Zero(), drift = Eigen::Vector3f::Zero();
  float taper = 0;
  /// The similarity that follows.
  Pose pose = Pose::Identity();

  Eigen::Vector3f operator()(const Eigen::Vector3f& point) const;
  /// The point that is taken here, without `pose`.
  Eigen::Vector3f straightened(const Eigen::Vector3f& image) const;

 private:
  /// Carries a point along the screw motion for that length.
  Eigen::Vector3f carried(const Eigen::Vector3f& point, float length) const;
};

/// The rod that explains a deformation, from the straight shape's frame to the other's.
struct RodFit {
  Rod rod;
  /// It is `onto` that is straight.
  bool backward;
};

/// Nothing if no rod comes near.
std::optional<RodFit> fitRod(const Deformation& deformation);

}  // namespace pcl_copydetect
