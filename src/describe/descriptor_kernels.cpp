#include "describe/descriptor_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "describe/descriptor_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

using Sums = hn::CappedTag<std::int32_t, kDescriptorsPerBlock>;

void descriptorDistances(const DescriptorBlock* blocks, std::size_t count, const Descriptor& query,
                         std::int32_t* distances2) {
  const Sums d;
  std::int32_t norm2 = 0;
  for (const std::int8_t value : query) norm2 += value * value;
#if HWY_TARGET != HWY_SCALAR  // which has no pairs of lanes
  const hn::Repartition<std::int16_t, Sums> halves;
  const hn::Rebind<std::int8_t, decltype(halves)> bytes;
  std::array<std::int32_t, kDescriptorSize / 2> pairs{};
  for (std::size_t k = 0; k < pairs.size(); ++k) pairs[k] = query[2 * k + 1] * 65536 + (query[2 * k] & 0xffff);
  for (const DescriptorBlock* block = blocks; block != blocks + count; ++block, distances2 += kDescriptorsPerBlock) {
    for (std::size_t i = 0; i < kDescriptorsPerBlock; i += hn::Lanes(d)) {
      auto sum = hn::Zero(d), other = sum;
#pragma GCC unroll 24
      for (std::size_t k = 0; k < pairs.size(); ++k) {
        sum = hn::ReorderWidenMulAccumulate(d, hn::PromoteTo(halves, hn::LoadU(bytes, &block->pairs[k][2 * i])),
                                            hn::BitCast(halves, hn::Set(d, pairs[k])), sum, other);
      }
      sum = hn::RearrangeToOddPlusEven(sum, other);
      hn::StoreU(hn::LoadU(d, &block->norms2[i]) + hn::Set(d, norm2) - sum - sum, d, distances2 + i);
    }
  }
#else
  for (const DescriptorBlock* block = blocks; block != blocks + count; ++block, distances2 += kDescriptorsPerBlock) {
    for (std::size_t i = 0; i < kDescriptorsPerBlock; i += hn::Lanes(d)) {
      hn::StoreU(hn::LoadU(d, &block->norms2[i]) + hn::Set(d, norm2), d, distances2 + i);
    }
    for (std::size_t k = 0; k < kDescriptorSize / 2; ++k) {
      for (std::size_t i = 0; i < kDescriptorsPerBlock; ++i) {
        distances2[i] -= 2 * (block->pairs[k][2 * i] * query[2 * k] + block->pairs[k][2 * i + 1] * query[2 * k + 1]);
      }
    }
  }
#endif
}

std::size_t indicesBelow(const std::int32_t* values, std::size_t count, std::int32_t limit, std::int32_t* indices) {
  const Sums d;
  std::size_t found = 0;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto below = hn::And(hn::LoadU(d, values + i) < hn::Set(d, limit), hn::FirstN(d, count - i));
    if (hn::AllFalse(d, below)) continue;
    hn::StoreU(compressed(hn::Iota(d, static_cast<std::int32_t>(i)), below), d, indices + found);
    found += hn::CountTrue(d, below);
  }
  return found;
}

void multiply(const float* matrix, std::size_t rows, std::size_t columns, const float* in, float* out) {
  const Sixteen d;
  for (std::size_t row = 0; row < rows; row += hn::Lanes(d)) {
    auto sum = hn::Zero(d);
    for (std::size_t k = 0; k < columns; ++k)
      sum = hn::MulAdd(hn::LoadU(d, matrix + k * rows + row), hn::Set(d, in[k]), sum);
    hn::StoreU(sum, d, out + row);
  }
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl_copydetect {

HWY_EXPORT(descriptorDistances);
HWY_EXPORT(indicesBelow);
HWY_EXPORT(multiply);

void kernels::descriptorDistances(const DescriptorBlock* blocks, std::size_t count, const Descriptor& query,
                                  std::int32_t* distances2) {
  HWY_DYNAMIC_DISPATCH(descriptorDistances)(blocks, count, query, distances2);
}

std::size_t kernels::indicesBelow(const std::int32_t* values, std::size_t count, std::int32_t limit,
                                  std::int32_t* indices) {
  return HWY_DYNAMIC_DISPATCH(indicesBelow)(values, count, limit, indices);
}

void kernels::multiply(const float* matrix, std::size_t rows, std::size_t columns, const float* in, float* out) {
  HWY_DYNAMIC_DISPATCH(multiply)(matrix, rows, columns, in, out);
}

}  // namespace pcl_copydetect
#endif
