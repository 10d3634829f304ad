#include "align/cpd/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "align/cpd/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

constexpr std::size_t kBatchLeaves = 32;

/// Source points that passed the distance test, packed so that the sums run without branches.
struct Batch {
  Columns<(kBatchLeaves + 1) * kPointsPerLeaf> at;
  std::array<float, (kBatchLeaves + 1) * kPointsPerLeaf> weight;
  std::size_t size;
};

HWY_INLINE void gather(const GaussianField& field, std::uint32_t leaf, const Vec3<Sixteen>& centre,
                       const Vec3<Sixteen>& half, float max_distance2, Batch& batch) {
  const Sixteen d;
  for (std::size_t i = 0; i < kPointsPerLeaf; i += hn::Lanes(d)) {
    const auto point = load(d, field.leaves[leaf].at, i), offset = point - centre;
    const Vec3<Sixteen> gap{hn::ZeroIfNegative(hn::Abs(offset.x) - half.x),
                            hn::ZeroIfNegative(hn::Abs(offset.y) - half.y),
                            hn::ZeroIfNegative(hn::Abs(offset.z) - half.z)};
    const auto near = dot(gap, gap) <= hn::Set(d, max_distance2);
    hn::StoreU(compressed(point.x, near), d, &batch.at[0][batch.size]);
    hn::StoreU(compressed(point.y, near), d, &batch.at[1][batch.size]);
    hn::StoreU(compressed(point.z, near), d, &batch.at[2][batch.size]);
    hn::StoreU(compressed(hn::LoadU(d, field.weights + leaf * kPointsPerLeaf + i), near), d, &batch.weight[batch.size]);
    batch.size += hn::CountTrue(d, near);
  }
}

HWY_INLINE void addTo(Floats values, float* sums) {
  hn::Store(hn::Load(Sixteen(), sums) + values, Sixteen(), sums);
}

HWY_INLINE void accumulate(const Batch& batch, const PointLeaf& targets, const LeafFloats& shift, float sharpness,
                           GaussianSums& sums) {
  const Sixteen d;
  const auto slope = hn::Set(d, sharpness);
  for (std::size_t i = 0; i < kPointsPerLeaf; i += hn::Lanes(d)) {
    const auto target = load(d, targets.at, i);
    const auto lift = hn::LoadU(d, &shift[i]) * slope;
    auto mass = hn::Zero(d), spread = mass;
    Vec3<Sixteen> moment{mass, mass, mass};
    for (std::size_t m = 0; m < batch.size; ++m) {
      const Vec3<Sixteen> source{hn::Set(d, batch.at[0][m]), hn::Set(d, batch.at[1][m]), hn::Set(d, batch.at[2][m])};
      const auto offset = source - target;
      const auto distance2 = dot(offset, offset);
      const auto affinity = exp2Negative(hn::NegMulAdd(distance2, slope, lift)) * hn::Set(d, batch.weight[m]);
      mass += affinity;
      moment = mulAdd(offset, affinity, moment);
      spread = hn::MulAdd(distance2, affinity, spread);
    }
    addTo(mass, &sums.mass[i]);
    addTo(moment.x, &sums.offset[0][i]);
    addTo(moment.y, &sums.offset[1][i]);
    addTo(moment.z, &sums.offset[2][i]);
    addTo(spread, &sums.distance2[i]);
  }
}

void sumGaussians(const GaussianField& field, const PointLeaf& targets, const LeafFloats& shift, const float* low,
                  const float* high, float max_distance2, GaussianSums& sums) {
  const Sixteen d;
  const auto half = (splat(d, high) - splat(d, low)) * hn::Set(d, 0.5F), centre = splat(d, high) - half;
  sums = {};
  Batch batch;  // filled as far as it is read
  batch.size = 0;
  for (std::size_t i = 0; i < field.near_count; ++i) {
    gather(field, field.near_leaves[i], centre, half, max_distance2, batch);
    if (batch.size >= (kBatchLeaves - 1) * kPointsPerLeaf || i + 1 == field.near_count) {
      accumulate(batch, targets, shift, field.sharpness, sums);
      batch.size = 0;
    }
  }
}

std::size_t listGaussians(const GaussianField& field, const float* target, float shift, float max_distance2,
                          std::uint32_t* indices, float* affinities) {
  const Sixteen d;
  const hn::RebindToUnsigned<Sixteen> whole;
  std::size_t count = 0;
  for (std::size_t k = 0; k < field.near_count; ++k) {
    const std::uint32_t leaf = field.near_leaves[k];
    for (std::uint32_t i = 0; i < kPointsPerLeaf; i += hn::Lanes(d)) {
      const auto offset = load(d, field.leaves[leaf].at, i) - splat(d, target);
      const auto distance2 = dot(offset, offset);
      const auto near = distance2 <= hn::Set(d, max_distance2);
      const auto affinity = exp2Negative((hn::Set(d, shift) - distance2) * hn::Set(d, field.sharpness));
      const auto index = hn::Iota(whole, static_cast<std::uint32_t>(leaf * kPointsPerLeaf + i));
      hn::StoreU(compressed(affinity, near), d, affinities + count);
      hn::StoreU(compressed(index, hn::RebindMask(whole, near)), whole, indices + count);
      count += hn::CountTrue(d, near);
    }
  }
  return count;
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl_copydetect {

HWY_EXPORT(sumGaussians);
HWY_EXPORT(listGaussians);

void kernels::sumGaussians(const GaussianField& field, const PointLeaf& targets, const LeafFloats& shift,
                           const float* low, const float* high, float max_distance2, GaussianSums& sums) {
  HWY_DYNAMIC_DISPATCH(sumGaussians)(field, targets, shift, low, high, max_distance2, sums);
}

std::size_t kernels::listGaussians(const GaussianField& field, const float* target, float shift, float max_distance2,
                                   std::uint32_t* indices, float* affinities) {
  return HWY_DYNAMIC_DISPATCH(listGaussians)(field, target, shift, max_distance2, indices, affinities);
}

}  // namespace pcl_copydetect
#endif
