#pragma once

#include "spatial/tree_kernels.h"

namespace pcl_copydetect {

constexpr std::size_t kShells = 4, kDegrees = 7, kHarmonics = kDegrees * kDegrees;

/// Sums over a ball's points, relative to its centre and radius, each weighted by 1 - |p|^2.
struct BallMoments {
  float weight;
  Float3 first;
  std::array<float, 6> second;  ///< xx, xy, xz, yy, yz, zz
};

/// By harmonic, then shell. Degree l has the harmonics from l^2 on.
using BallHarmonics = std::array<std::array<float, kShells>, kHarmonics>;

namespace kernels {

/// One step of mean shift: moves `centre` to the weighted mean of the points within `radius`.
void shiftBall(const PointLeaf* leaves, std::size_t count, float radius, float* centre);

/// Expands the points within `radius` of `centre` in spherical harmonics, on soft radial shells.
void expandBall(const PointLeaf* leaves, std::size_t count, float radius, const float* centre, BallMoments& moments,
                BallHarmonics& harmonics);

}  // namespace kernels
}  // namespace pcl_copydetect
