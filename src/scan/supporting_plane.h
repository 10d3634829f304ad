#pragma once

#include <Eigen/Geometry>
#include <optional>

#include "spatial/kd_order.h"

namespace pcl_copydetect {

/// Heights are positive on the side that things stand on.
struct SupportingPlane {
  Eigen::Hyperplane<float, 3> plane;
  float tolerance = 0, share = 0;
};

/// The plane with most points on it and fewest behind it; the largest plane alone may be the side of a box.
SupportingPlane supportingPlaneOf(const Points& all, const std::optional<Eigen::Vector3f>& sensor);

}  // namespace pcl_copydetect
