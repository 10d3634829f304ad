#pragma once

#include "spatial/tree_kernels.h"

namespace pcl_copydetect::kernels {

constexpr std::size_t kSpinRings = 8, kSpinHeights = 16;

/// Sums over the points within `radius` of `centre`, relative to it and weighted by 1 - (d / radius)^2: of 1; of x, y
/// and z; and of xx, xy, xz, yy, yz and zz.
std::array<float, 10> weighNear(const PointLeaf* leaves, const std::uint32_t* near, std::size_t count,
                                const float* centre, float radius);

/// Shares each point within `radius` out among the four nearest bins.
void spin(const PointLeaf* leaves, const std::uint32_t* near, std::size_t count, const float* centre,
          const float* normal, float radius, float* image);

}  // namespace pcl_copydetect::kernels
