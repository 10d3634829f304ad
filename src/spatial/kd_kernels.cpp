#include "spatial/kd_kernels.h"

#include <algorithm>
#include <array>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/kd_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

/// Appends the chosen lanes. It writes a whole vector.
template <typename Tag, typename Number>
HWY_INLINE void keep(Tag d, hn::Vec<Tag> values, hn::Mask<Tag> chosen, Number*& end) {
  hn::StoreU(compressed(values, chosen), d, end);
  end += hn::CountTrue(d, chosen);
}

/// Quickselect without branches, whose mispredictions are most of std::nth_element's time.
float keyAtRank(const float* keys, std::size_t count, std::size_t rank, float* lower, float* higher) {
  const Sixteen d;
  for (std::size_t round = 1;; ++round) {
    // The places move on, so that no order of the input keeps giving poor pivots.
    const std::size_t place = (round * 0x9e3779b9U & 0xffffffffU) * count >> 33U;
    const float a = keys[place / 2], b = keys[count / 4 + place], c = keys[count - 1 - place / 2];
    const float pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    float *lower_end = lower, *higher_end = higher;
    for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
      const auto own = hn::LoadU(d, keys + i);
      const auto valid = hn::FirstN(d, std::min<std::size_t>(16, count - i));
      keep(d, own, hn::And(valid, own < hn::Set(d, pivot)), lower_end);
      keep(d, own, hn::And(valid, own > hn::Set(d, pivot)), higher_end);
    }
    const std::size_t below = lower_end - lower, up_to = count - (higher_end - higher);
    if (rank >= below && rank < up_to) return pivot;
    keys = rank < below ? lower : higher;
    count = rank < below ? below : count - up_to;
    rank -= rank < below ? 0 : up_to;
  }
}

void splitAtRank(const float* keys, std::int32_t stride, std::uint32_t* indices, std::size_t count, std::size_t rank) {
  const Sixteen d;
  const hn::RebindToSigned<Sixteen> whole;
  if (count == 0) return;
  constexpr std::size_t kOnStack = 2048;
  const std::size_t room = count + 16;
  std::array<float, 3 * kOnStack> few_keys;  // written before they are read
  std::array<std::int32_t, 3 * kOnStack> few_indices;
  std::vector<float> many_keys(room > kOnStack ? 3 * room : 0);
  std::vector<std::int32_t> many_indices(many_keys.size());
  float* const own_keys = room > kOnStack ? many_keys.data() : few_keys.data();
  std::int32_t* const lower = room > kOnStack ? many_indices.data() : few_indices.data();
  std::int32_t *const equal = lower + room, *const higher = equal + room;

  std::fill_n(std::copy_n(indices, count, lower), 16, 0);
  for (std::size_t i = 0; i < count; i += hn::Lanes(d))
    hn::StoreU(hn::GatherIndex(d, keys, hn::LoadU(whole, lower + i) * hn::Set(whole, stride)), d, own_keys + i);
  const auto pivot = hn::Set(d, keyAtRank(own_keys, count, rank, own_keys + room, own_keys + 2 * room));
  std::int32_t *lower_end = lower, *equal_end = equal, *higher_end = higher;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto key = hn::LoadU(d, own_keys + i);
    const auto index = hn::LoadU(whole, lower + i);
    const auto valid = hn::FirstN(whole, std::min<std::size_t>(16, count - i));
    const auto is_lower = hn::RebindMask(whole, key < pivot), is_higher = hn::RebindMask(whole, key > pivot);
    keep(whole, index, hn::And(valid, is_lower), lower_end);
    keep(whole, index, hn::AndNot(hn::Or(is_lower, is_higher), valid), equal_end);
    keep(whole, index, hn::And(valid, is_higher), higher_end);
  }
  std::copy(higher, higher_end, std::copy(equal, equal_end, std::copy(lower, lower_end, indices)));
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl_copydetect {

HWY_EXPORT(splitAtRank);

void kernels::splitAtRank(const float* keys, std::int32_t stride, std::uint32_t* indices, std::size_t count,
                          std::size_t rank) {
  HWY_DYNAMIC_DISPATCH(splitAtRank)(keys, stride, indices, count, rank);
}

}  // namespace pcl_copydetect
#endif
