// Vector helpers for the kernels. Highway compiles this once for each instruction set, hence the guard that toggles.
#if defined(PCL_COPYDETECT_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PCL_COPYDETECT_SIMD_INL_H
#undef PCL_COPYDETECT_SIMD_INL_H
#else
#define PCL_COPYDETECT_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Sixteen = hn::CappedTag<float, 16>;
using Floats = hn::Vec<Sixteen>;

/// One 3D vector in each lane.
template <typename Tag>
struct Vec3 {
  hn::Vec<Tag> x, y, z;
};

template <typename Tag>
HWY_INLINE Vec3<Tag> splat(Tag d, const float* point) {
  return {hn::Set(d, point[0]), hn::Set(d, point[1]), hn::Set(d, point[2])};
}

template <typename Tag, typename Columns>
HWY_INLINE Vec3<Tag> load(Tag d, const Columns& columns, std::size_t i) {
  return {hn::LoadU(d, &columns[0][i]), hn::LoadU(d, &columns[1][i]), hn::LoadU(d, &columns[2][i])};
}

template <typename Tag>
HWY_INLINE Vec3<Tag> operator-(const Vec3<Tag>& a, const Vec3<Tag>& b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}

template <typename Tag>
HWY_INLINE Vec3<Tag> operator*(const Vec3<Tag>& a, hn::Vec<Tag> factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}

/// a * factor + sum
template <typename Tag>
HWY_INLINE Vec3<Tag> mulAdd(const Vec3<Tag>& a, hn::Vec<Tag> factor, const Vec3<Tag>& sum) {
  return {hn::MulAdd(a.x, factor, sum.x), hn::MulAdd(a.y, factor, sum.y), hn::MulAdd(a.z, factor, sum.z)};
}

template <typename Tag>
HWY_INLINE hn::Vec<Tag> dot(const Vec3<Tag>& a, const Vec3<Tag>& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, a.z * b.z));
}

template <typename Tag>
HWY_INLINE Vec3<Tag> cross(const Vec3<Tag>& a, const Vec3<Tag>& b) {
  return {hn::MulSub(a.y, b.z, a.z * b.y), hn::MulSub(a.z, b.x, a.x * b.z), hn::MulSub(a.x, b.y, a.y * b.x)};
}

template <typename Tag>
HWY_INLINE Vec3<Tag> choose(hn::Mask<Tag> first, const Vec3<Tag>& a, const Vec3<Tag>& b) {
  return {hn::IfThenElse(first, a.x, b.x), hn::IfThenElse(first, a.y, b.y), hn::IfThenElse(first, a.z, b.z)};
}

template <typename Tag>
HWY_INLINE Vec3<Tag> shorter(const Vec3<Tag>& a, const Vec3<Tag>& b) {
  return choose(dot(a, a) < dot(b, b), a, b);
}

/// The chosen lanes first, in their order. For AVX2, Highway 1.0's Compress copies a table of a kilobyte on each call.
template <typename Vector, typename Mask>
HWY_INLINE Vector compressed(Vector values, Mask chosen) {
#if HWY_TARGET == HWY_AVX2
  using Lanes = std::array<std::int32_t, 8>;
  alignas(sizeof(Lanes)) static constexpr auto kLanesByMask = [] {
    std::array<Lanes, 256> table{};
    for (unsigned mask = 0; mask < table.size(); ++mask) {
      for (int lane = 0, count = 0; lane < 8; ++lane) {
        if ((mask >> lane & 1U) != 0) table[mask][count++] = lane;
      }
    }
    return table;
  }();
  const hn::DFromV<Vector> d;
  static_assert(hn::MaxLanes(hn::DFromV<Vector>()) == 8);
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(d, chosen, bits.data());
  const auto lanes = hn::LoadU(hn::RebindToSigned<hn::DFromV<Vector>>(), kLanesByMask[bits[0]].data());
  return hn::TableLookupLanes(values, hn::IndicesFromVec(d, lanes));
#else
  return hn::Compress(values, chosen);
#endif
}

HWY_INLINE float sumOf(Floats values) {
  return hn::GetLane(hn::SumOfLanes(Sixteen(), values));
}

/// 2^x for x up to 0, to 4e-6 of its value. It stops at 2^-60, so that products stay clear of slow denormal numbers.
HWY_INLINE Floats exp2Negative(Floats x) {
  const Sixteen d;
  const hn::RebindToSigned<Sixteen> whole;
  x = hn::Max(x, hn::Set(d, -60));
  const auto exponent = hn::NearestInt(x);
  const auto t = x - hn::ConvertTo(d, exponent);
  auto power = hn::MulAdd(t, hn::Set(d, 9.5700966e-3F), hn::Set(d, 5.5917860e-2F));
  power = hn::MulAdd(t, power, hn::Set(d, 2.4024745e-1F));
  power = hn::MulAdd(t, power, hn::Set(d, 6.9312181e-1F));
  power = hn::MulAdd(t, power, hn::Set(d, 9.9999926e-1F));
  return hn::BitCast(d, hn::BitCast(whole, power) + hn::ShiftLeft<23>(exponent));
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
