#pragma once

#include <cstddef>
#include <cstdint>

namespace pcl_copydetect::kernels {

constexpr std::ptrdiff_t kGridReach = 5;
/// A cell holds a squared distance, in steps of this, above a point's index.
constexpr std::int32_t kCellStep = 1 << 22;

/// One axis of a distance transform. `in` is readable kGridReach * stride cells to either side, and both arrays up
/// to the next multiple of 16.
void spreadAlong(const std::int32_t* in, std::int32_t* out, std::size_t count, std::ptrdiff_t stride);

}  // namespace pcl_copydetect::kernels
