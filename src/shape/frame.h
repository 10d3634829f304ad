#pragma once

#include <pcl_copydetect/geometry.h>

#include "spatial/kd_order.h"

namespace pcl_copydetect {

/// Where a shape is, how it lies and how large it is.
struct Frame {
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  /// A rotation whose columns are the principal axes, longest first.
  Eigen::Matrix3d axes = Eigen::Matrix3d::Identity();
  /// The root mean square distance from the centre.
  double radius = 1;
  /// The standard deviation along each axis, over the radius.
  Eigen::Vector3f spread = Eigen::Vector3f::Ones();

  /// From the frame's coordinates, in which the radius is 1, to the original ones.
  Eigen::Affine3d outward() const { return Eigen::Translation3d(centre) * Eigen::Affine3d(radius * axes); }
  /// The points in the frame's coordinates.
  Points inward(const std::vector<Eigen::Vector3d>& points) const;
};

/// The frame of a mesh's surface, or of a cloud's points. Throws Error if there is no extent.
Frame frameOf(const Geometry& geometry);

/// The eigenvectors of a covariance as a rotation, largest eigenvalue first.
Eigen::Matrix3f principalAxes(const Eigen::Matrix3f& covariance);

}  // namespace pcl_copydetect
