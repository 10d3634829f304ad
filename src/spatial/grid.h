#pragma once

#include "spatial/grid_kernels.h"
#include "spatial/kd_order.h"

namespace pcl_copydetect {

/// Finds a near point in one look-up, to within a cell. It is for shapes of unit radius with under 65,535 points.
class ProximityGrid {
 public:
  ProximityGrid() = default;
  explicit ProximityGrid(const Points& points);

  GridLayout layout() const {
    return {{corner_.x(), corner_.y(), corner_.z()}, per_cell_, {size_.x(), size_.y(), size_.z()}};
  }
  const std::uint16_t* cells() const { return nearest_.data(); }

  /// The index of a point that is about the nearest, or kNoPoint if all are more than five cells away.
  std::uint16_t near(const Eigen::Vector3f& query) const {
    const Eigen::Array3f at = (query - corner_).array() * per_cell_;
    if (!(at.minCoeff() >= 0 && (at - size_.cast<float>()).maxCoeff() < 0)) return kNoPoint;
    return nearest_[indexOf(at.cast<int>())];
  }

 private:
  std::size_t indexOf(const Eigen::Array3i& at) const { return (at.z() * size_.y() + at.y()) * size_.x() + at.x(); }

  Eigen::Vector3f corner_ = Eigen::Vector3f::Zero();
  Eigen::Array3i size_ = Eigen::Array3i::Zero();
  float per_cell_ = 0;
  std::vector<std::uint16_t> nearest_;
};

}  // namespace pcl_copydetect
