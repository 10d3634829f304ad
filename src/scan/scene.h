#pragma once

#include <pcl_copydetect/geometry.h>

namespace pcl_copydetect {

struct SceneCluster {
  /// With the frame's viewpoint.
  Geometry points;
  /// Flat, and as large as the support: a wall, unless some model fits it.
  bool vast = false;
};

/// What stands on a table or floor, largest first.
std::vector<SceneCluster> clustersIn(const Geometry& cleaned_frame);

}  // namespace pcl_copydetect
