#pragma once

#include "spatial/tree_kernels.h"

namespace pcl_copydetect {

constexpr std::size_t kPullsPerBlock = 16;

/// Pulls side by side. Lanes that are not in use have a weight of 0.
struct alignas(64) PullBlock {
  Columns<kPullsPerBlock> lever, normal;
  std::array<float, kPullsPerBlock> gap, weight;
};

namespace kernels {

/// The lower half of J^T W J, by columns. J's columns are the gaps' derivatives by three turns, three shifts and the
/// scale, and then the gaps themselves.
void sumSimilarPulls(const PullBlock* blocks, std::size_t count, float* eight_by_eight);

/// The same for the twelve numbers of an affine map, by columns.
void sumAffinePulls(const PullBlock* blocks, std::size_t count, float* thirteen_by_thirteen);

}  // namespace kernels
}  // namespace pcl_copydetect
