#include "judge/patch_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "judge/patch_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

std::size_t samplesOn(const Quadric& quadric, const SampleBlock* blocks, std::size_t count, float tolerance,
                      float least_cosine, std::uint32_t* indices) {
  const Sixteen d;
  const hn::RebindToUnsigned<Sixteen> whole;
  std::size_t found = 0;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    const SampleBlock& block = blocks[i / kSamplesPerBlock];
    const auto p = load(d, block.at, i % kSamplesPerBlock) - splat(d, quadric.origin.data());
    const Vec3<Sixteen> bent{dot(splat(d, quadric.bend.data()), p), dot(splat(d, &quadric.bend[3]), p),
                             dot(splat(d, &quadric.bend[6]), p)};
    const auto value = dot(mulAdd(bent, hn::Set(d, 1), splat(d, quadric.slope.data())), p) + hn::Set(d, quadric.offset);
    const auto gradient = mulAdd(bent, hn::Set(d, 2), splat(d, quadric.slope.data()));
    const auto length2 = dot(gradient, gradient), along = dot(gradient, load(d, block.normal, i % kSamplesPerBlock));
    const auto on = hn::And(hn::And(value * value < length2 * hn::Set(d, tolerance * tolerance),
                                    along * along >= length2 * hn::Set(d, least_cosine * least_cosine)),
                            hn::FirstN(d, count - i));
    hn::StoreU(compressed(hn::Iota(whole, static_cast<std::uint32_t>(i)), hn::RebindMask(whole, on)), whole,
               indices + found);
    found += hn::CountTrue(d, on);
  }
  return found;
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl_copydetect {

HWY_EXPORT(samplesOn);

std::size_t kernels::samplesOn(const Quadric& quadric, const SampleBlock* blocks, std::size_t count, float tolerance,
                               float least_cosine, std::uint32_t* indices) {
  return HWY_DYNAMIC_DISPATCH(samplesOn)(quadric, blocks, count, tolerance, least_cosine, indices);
}

}  // namespace pcl_copydetect
#endif
