#pragma once

#include <Eigen/Core>
#include <array>
#include <vector>

// Scale-invariant spin images (SISI) on plain points. ScaleInvariantSpinImageEstimation is the same behind PCL's
// interface.
namespace pcl_copydetect {

/// How the surface around a point is spread: 8 rings outward from its normal, each with 16 heights along it. The
/// numbers sum to 1.
using SpinImage = std::array<float, 128>;

/// One image for each of `places`. The surface is resampled evenly first, and gives the normals, whose signs do not
/// matter. A `radius` of 0 stands for twice the surface's mean distance from its centroid. A place that is not finite,
/// or has no surface in reach, gets NaN. Throws Error if the surface has no extent.
std::vector<SpinImage> spinImages(const std::vector<Eigen::Vector3d>& surface,
                                  const std::vector<Eigen::Vector3d>& places, double radius = 0);

}  // namespace pcl_copydetect
