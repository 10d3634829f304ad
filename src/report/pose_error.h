#pragma once

#include <pcl_copydetect/geometry.h>

namespace pcl_copydetect {

/// A pose with an error under this is right.
constexpr double kRightPose = 0.1;

/// The Hausdorff distance between the model as each of two transforms from a scan places it, in its radius. It is 0 for
/// poses that differ by a symmetry of the model, and infinite if only one is mirrored.
double poseError(const Geometry& model, const Eigen::Affine3d& found, const Eigen::Affine3d& truth);

}  // namespace pcl_copydetect
