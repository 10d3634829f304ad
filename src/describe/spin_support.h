#pragma once

#include <pcl_copydetect/spin_images.h>

#include "spatial/point_tree.h"

namespace pcl_copydetect {

/// A surface of about unit radius, resampled evenly for spin images.
class SpinSupport {
 public:
  /// A `radius` of 0 takes in the whole surface, as the regression tree field wants.
  explicit SpinSupport(const Points& surface, float radius = 0);

  float radius() const { return radius_; }
  /// In kd order.
  const PointTree& points() const { return points_; }

  SpinImage imageAt(const Eigen::Vector3f& place) const;

 private:
  float radius_;
  PointTree points_;
};

}  // namespace pcl_copydetect
