#pragma once

#include <functional>

#include "shape/exact_surface.h"

namespace pcl_copydetect {

/// Offers `accept` the turns and shifts that lay the query's outermost corners on vertices of the model, until it takes
/// one. Every triangulation of a surface has those corners, so the pose between two equal surfaces is among them,
/// whatever their symmetries. Poses lead from the query's frame to the model's, in whose units `tolerance` is.
std::optional<Eigen::Affine3d> findCornerPose(const ExactSurface& model, const ExactSurface& query, double tolerance,
                                              const std::function<bool(const Eigen::Affine3d&)>& accept);

}  // namespace pcl_copydetect
