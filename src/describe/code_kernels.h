#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pcl_copydetect {

constexpr std::size_t kCodeSize = 48, kCodesPerBlock = 16;

/// A descriptor in its searchable form: a point, one byte a coordinate.
using Code = std::array<std::int8_t, kCodeSize>;

/// Codes laid side by side, two coordinates at a time, so that one instruction works on all of them. Catalogues
/// store them so.
struct CodeBlock {
  std::array<std::array<std::int8_t, 2 * kCodesPerBlock>, kCodeSize / 2> pairs;
  std::array<std::int32_t, kCodesPerBlock> norms2;
};

namespace kernels {

/// Writes the squared distance from `query` to every code of the blocks.
void codeDistances(const CodeBlock* blocks, std::size_t count, const Code& query, std::int32_t* distances2);

/// Writes the indices of the values under `limit`, and returns their number. Both arrays are padded to whole blocks,
/// and `indices` by one more.
std::size_t indicesBelow(const std::int32_t* values, std::size_t count, std::int32_t limit, std::int32_t* indices);

/// out = matrix * in, for a matrix stored by columns whose number of rows is a multiple of 16.
void multiply(const float* matrix, std::size_t rows, std::size_t columns, const float* in, float* out);

}  // namespace kernels
}  // namespace pcl_copydetect
