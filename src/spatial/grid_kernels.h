#pragma once

#include "spatial/tree_kernels.h"

namespace pcl_copydetect {

constexpr std::size_t kSamplesPerBlock = 16;
constexpr std::uint16_t kNoPoint = UINT16_MAX;

struct GridLayout {
  Float3 corner;
  float per_cell;
  std::array<std::int32_t, 3> size;
};

/// Points of a surface with their normals, side by side.
struct alignas(64) SampleBlock {
  Columns<kSamplesPerBlock> at, normal;
};

/// Where samples meet another surface. Those that meet nothing have a distance of kFarAway.
struct alignas(64) ClosestBlock {
  Columns<kSamplesPerBlock> at, normal;
  /// Along the normal; in all; and the cosine between the two normals.
  std::array<float, kSamplesPerBlock> height, distance, facing;
};

namespace kernels {

/// Moves the samples by `pose`, 3 x 4 by columns, and their normals by `for_normals`, and finds for each the nearest
/// place on a disc around its cell's point. `cells` is readable one past its end. Each of `points` is a place and a
/// normal.
void closestInGrid(const GridLayout& layout, const std::uint16_t* cells, const float* points, const float* pose,
                   const float* for_normals, const SampleBlock& samples, ClosestBlock& closest);

constexpr std::ptrdiff_t kGridRange = 5;
/// A cell holds a squared distance, in steps of this, above a point's index.
constexpr std::int32_t kCellStep = 1 << 22;

/// One axis of a distance transform. `in` is readable kGridRange * stride cells to either side, and both arrays up
/// to the next multiple of 16.
void spreadAlong(const std::int32_t* in, std::int32_t* out, std::size_t count, std::ptrdiff_t stride);

}  // namespace kernels
}  // namespace pcl_copydetect
