#pragma once

#include <pcl_copydetect/compare.h>

#include "describe/assembly.h"
#include "shape/exact_surface.h"

namespace pcl_copydetect {

/// The turn and shift, from the query's coordinates to the model's, that lays every point of each surface on the
/// other, to the precision of their files. Nothing is sampled, and the triangles may differ.
std::optional<Eigen::Affine3d> congruence(const ExactSurface& model, const ExactSurface& query);

/// The match of two shapes with that transform. It is a copy even if they are plain, which `chance` then shows.
Match matchOfCongruent(const Assembly& model, const Assembly& query, const Eigen::Affine3d& transform);

}  // namespace pcl_copydetect
