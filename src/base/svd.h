#pragma once

#include <Eigen/Core>

namespace pcl_copydetect {

/// matrix = u * factors.asDiagonal() * v^T, with the largest factor first. Compiled once, since Eigen's is slow to.
struct Svd {
  explicit Svd(const Eigen::Matrix3d& matrix);

  /// The rotation or reflection that is nearest to the matrix.
  Eigen::Matrix3d turn() const { return u * v.transpose(); }

  Eigen::Matrix3d u, v;
  Eigen::Vector3d factors;
};

}  // namespace pcl_copydetect
