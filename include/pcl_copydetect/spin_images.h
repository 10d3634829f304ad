#pragma once

#include <pcl_copydetect/geometry.h>

#include <array>
#include <vector>

// Scale-invariant spin images (SISI) on plain points. ScaleInvariantSpinImageEstimation is the same behind PCL's
// interface.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// How the surface around a point is spread: 8 rings outward from its normal, each with 16 heights along it. The
/// numbers sum to 1.
using SpinImage = std::array<float, 128>;

/// The support that is used unless one is given: a quarter of the surface's span, the distance that 98% of its pairs of
/// points stay within. A scan of one side of an object has about the span of the whole. A smaller piece, or a whole
/// scene, has not, and needs the model's radius. Throws Error if the surface has no extent.
double spinImageRadius(const std::vector<Eigen::Vector3d>& surface);

/// One image for each of `places`. The surface is resampled evenly first, and gives the normals, whose signs do not
/// matter. A `radius` of 0 stands for spinImageRadius. A place that is not finite,
/// or has no surface in reach, gets NaN. Throws Error if the surface has no extent.
std::vector<SpinImage> spinImages(const std::vector<Eigen::Vector3d>& surface,
                                  const std::vector<Eigen::Vector3d>& places, double radius = 0);

/// One image for each of the geometry's points. A mesh's surface is its triangles, however few its vertices are.
std::vector<SpinImage> spinImages(const Geometry& geometry, double radius = 0);

}  // namespace pcl_copydetect
