#pragma once

#include <cstddef>
#include <cstdint>

namespace pcl_copydetect::kernels {

/// Reorders the indices so that the `rank` with the least keys come first. The key of i is keys[i * stride]. The result
/// is the same for every instruction set.
void splitAtRank(const float* keys, std::int32_t stride, std::uint32_t* indices, std::size_t count, std::size_t rank);

}  // namespace pcl_copydetect::kernels
