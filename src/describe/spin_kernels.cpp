#include "describe/spin_kernels.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "describe/spin_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

using kernels::kSpinHeights, kernels::kSpinRings;

std::array<float, 10> weighNear(const PointLeaf* leaves, const std::uint32_t* near, std::size_t count,
                                const float* centre, float radius) {
  const Sixteen d;
  const auto zero = hn::Zero(d);
  auto total = zero;
  Vec3<Sixteen> first{zero, zero, zero}, squares = first, products = first;
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t i = 0; i < kPointsPerLeaf; i += hn::Lanes(d)) {
      const auto p = load(d, leaves[near[k]].at, i) - splat(d, centre);
      const auto weight = hn::Max(
          hn::Set(d, 1) - hn::Min(dot(p, p), hn::Set(d, 2 * radius * radius)) * hn::Set(d, 1 / (radius * radius)),
          zero);
      const auto w = p * weight;
      total += weight;
      first = mulAdd(p, weight, first);
      squares = {hn::MulAdd(w.x, p.x, squares.x), hn::MulAdd(w.y, p.y, squares.y), hn::MulAdd(w.z, p.z, squares.z)};
      products = {hn::MulAdd(w.x, p.y, products.x), hn::MulAdd(w.x, p.z, products.y), hn::MulAdd(w.y, p.z, products.z)};
    }
  }
  return {sumOf(total),      sumOf(first.x),    sumOf(first.y),   sumOf(first.z),    sumOf(squares.x),
          sumOf(products.x), sumOf(products.y), sumOf(squares.y), sumOf(products.z), sumOf(squares.z)};
}

/// A point's four shares lie side by side under its lowest bin, so that one addition stores them.
using Shares = std::array<std::array<float, 4>, kSpinRings * kSpinHeights>;

/// Takes points by their height and squared distance, in radii. Both arrays are readable for a whole last vector.
HWY_INLINE void shareOut(const float* heights, const float* distances2, std::size_t count, Shares& shares) {
  const Sixteen d;
  const hn::RebindToSigned<Sixteen> whole;
  const auto zero = hn::Zero(d), one = hn::Set(d, 1);
  alignas(64) std::array<std::array<float, 4>, 16> own;
  alignas(64) std::array<std::int32_t, 16> bins;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto inside = hn::FirstN(d, count - i);
    const auto height = hn::IfThenElseZero(inside, hn::Load(d, heights + i));
    const auto across2 = hn::NegMulAdd(height, height, hn::IfThenElseZero(inside, hn::Load(d, distances2 + i)));
    const auto across = hn::Sqrt(hn::Max(across2, zero));
    const auto ring = hn::Min(hn::Max(hn::MulAdd(across, hn::Set(d, kSpinRings), hn::Set(d, -0.5F)), zero),
                              hn::Set(d, kSpinRings - 1.001F));
    const auto level = hn::Min(
        hn::Max(hn::MulAdd(height, hn::Set(d, kSpinHeights / 2.0F), hn::Set(d, kSpinHeights / 2.0F - 0.5F)), zero),
        hn::Set(d, kSpinHeights - 1.001F));
    const auto low_ring = hn::ConvertTo(whole, ring), low_level = hn::ConvertTo(whole, level);
    const auto outer = ring - hn::ConvertTo(d, low_ring), inner = hn::IfThenElseZero(inside, one - outer);
    const auto upper = level - hn::ConvertTo(d, low_level), lower = one - upper;
    hn::StoreInterleaved4(inner * lower, inner * upper, outer * lower, outer * upper, d, own[0].data());
    hn::Store(hn::ShiftLeft<4>(low_ring) + low_level, whole, bins.data());
    const hn::CappedTag<float, 4> four;
    for (std::size_t lane = 0; lane < hn::Lanes(d); ++lane) {
      for (std::size_t part = 0; part < 4; part += hn::Lanes(four)) {
        float* sum = &shares[bins[lane]][part];
        hn::Store(hn::Load(four, sum) + hn::Load(four, &own[lane][part]), four, sum);
      }
    }
  }
}

void spin(const PointLeaf* leaves, const std::uint32_t* near, std::size_t count, const float* centre,
          const float* normal, float radius, float* image) {
  const Sixteen d;
  constexpr std::size_t kBatch = 256;
  alignas(64) Shares shares{};
  // About half of the near leaves' points are outside; packing the others halves the costly part.
  alignas(64) std::array<float, kBatch + 2 * kPointsPerLeaf> heights, distances2;
  std::size_t packed = 0;
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t i = 0; i < kPointsPerLeaf; i += hn::Lanes(d)) {
      const auto p = load(d, leaves[near[k]].at, i) - splat(d, centre);
      const auto inside = dot(p, p) < hn::Set(d, radius * radius);
      hn::StoreU(compressed(dot(p, splat(d, normal)) * hn::Set(d, 1 / radius), inside), d, &heights[packed]);
      hn::StoreU(compressed(dot(p, p), inside) * hn::Set(d, 1 / (radius * radius)), d, &distances2[packed]);
      packed += hn::CountTrue(d, inside);
    }
    if (packed >= kBatch || k + 1 == count)
      shareOut(heights.data(), distances2.data(), std::exchange(packed, 0), shares);
  }
  for (std::size_t bin = 0; bin < shares.size(); ++bin) {
    image[bin] = shares[bin][0] + (bin >= 1 ? shares[bin - 1][1] : 0) +
                 (bin >= kSpinHeights ? shares[bin - kSpinHeights][2] : 0) +
                 (bin > kSpinHeights ? shares[bin - kSpinHeights - 1][3] : 0);
  }
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl_copydetect {

HWY_EXPORT(weighNear);
HWY_EXPORT(spin);

std::array<float, 10> kernels::weighNear(const PointLeaf* leaves, const std::uint32_t* near, std::size_t count,
                                         const float* centre, float radius) {
  return HWY_DYNAMIC_DISPATCH(weighNear)(leaves, near, count, centre, radius);
}

void kernels::spin(const PointLeaf* leaves, const std::uint32_t* near, std::size_t count, const float* centre,
                   const float* normal, float radius, float* image) {
  HWY_DYNAMIC_DISPATCH(spin)(leaves, near, count, centre, normal, radius, image);
}

}  // namespace pcl_copydetect
#endif
