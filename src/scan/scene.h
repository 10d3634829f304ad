#pragma once

#include <pcl_copydetect/geometry.h>

namespace pcl_copydetect {

struct SceneCluster {
  /// Into the frame.
  std::vector<std::uint32_t> points;
  /// If it has a plane of the order of the support, as a wall does, the share of it on that plane; otherwise 0.
  float wall_share = 0;
};

/// What stands on a table or floor, largest first.
std::vector<SceneCluster> clustersIn(const Geometry& cleaned_frame);

}  // namespace pcl_copydetect
