#include "spatial/grid_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/grid_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

HWY_INLINE void store(const Vec3<Sixteen>& vectors, Columns<kSamplesPerBlock>& columns, std::size_t i) {
  hn::Store(vectors.x, Sixteen(), &columns[0][i]);
  hn::Store(vectors.y, Sixteen(), &columns[1][i]);
  hn::Store(vectors.z, Sixteen(), &columns[2][i]);
}

void closestInGrid(const GridLayout& layout, const std::uint16_t* cells, const float* points, const float* pose,
                   const float* for_normals, const SampleBlock& samples, ClosestBlock& closest) {
  const Sixteen d;
  const hn::RebindToSigned<Sixteen> whole;
  const auto zero = hn::Zero(d), radius = hn::Set(d, 1.2F / layout.per_cell);
  const auto turned = [&](const float* map, const Vec3<Sixteen>& v, const Vec3<Sixteen>& shift) HWY_ATTR {
    return mulAdd(splat(d, map), v.x, mulAdd(splat(d, map + 3), v.y, mulAdd(splat(d, map + 6), v.z, shift)));
  };
  for (std::size_t i = 0; i < kSamplesPerBlock; i += hn::Lanes(d)) {
    const auto sample = turned(pose, load(d, samples.at, i), splat(d, pose + 9));
    const auto place = (sample - splat(d, layout.corner.data())) * hn::Set(d, layout.per_cell);
    auto inside = hn::FirstN(d, kSamplesPerBlock);
    auto cell = hn::Zero(whole);
    std::size_t axis = 3;
    for (const Floats along : {place.z, place.y, place.x}) {
      const std::int32_t size = layout.size[--axis];
      inside = hn::And(inside, hn::And(along >= zero, along < hn::Set(d, static_cast<float>(size))));
      cell = cell * hn::Set(whole, size) + hn::ConvertTo(whole, hn::IfThenElseZero(inside, along));
    }
    const auto index = hn::And(hn::GatherOffset(whole, reinterpret_cast<const std::int32_t*>(cells), cell + cell),
                               hn::Set(whole, kNoPoint));
    const auto found = hn::AndNot(hn::RebindMask(d, index == hn::Set(whole, kNoPoint)), inside);
    const auto first = hn::IfThenElseZero(hn::RebindMask(whole, found), index * hn::Set(whole, 6));
    const auto three = [&](const float* from) HWY_ATTR {
      return Vec3<Sixteen>{hn::GatherIndex(d, from, first), hn::GatherIndex(d, from + 1, first),
                           hn::GatherIndex(d, from + 2, first)};
    };
    const auto offset = sample - three(points), normal = three(points + 3);
    const auto height = dot(offset, normal);
    const auto beyond = hn::Sqrt(hn::Max(hn::NegMulAdd(height, height, dot(offset, offset)), radius * radius)) - radius;
    store(sample - normal * height, closest.at, i);
    store(normal, closest.normal, i);
    hn::Store(height, d, &closest.height[i]);
    hn::Store(hn::IfThenElse(found, hn::Sqrt(hn::MulAdd(height, height, beyond * beyond)), hn::Set(d, kFarAway)), d,
              &closest.distance[i]);
    const auto own = turned(for_normals, load(d, samples.normal, i), {zero, zero, zero});
    hn::Store(dot(normal, own) / hn::Sqrt(dot(own, own) + hn::Set(d, 1e-30F)), d, &closest.facing[i]);
  }
}

void spreadAlong(const std::int32_t* in, std::int32_t* out, std::size_t count, std::ptrdiff_t stride) {
  const hn::CappedTag<std::int32_t, 16> d;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    auto least = hn::LoadU(d, in + i);
    for (std::int32_t step = 1; step <= kernels::kGridRange; ++step) {
      const auto either = hn::Min(hn::LoadU(d, in + i - step * stride), hn::LoadU(d, in + i + step * stride));
      least = hn::Min(least, either + hn::Set(d, step * step * kernels::kCellStep));
    }
    hn::StoreU(least, d, out + i);
  }
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl_copydetect {

HWY_EXPORT(closestInGrid);
HWY_EXPORT(spreadAlong);

void kernels::closestInGrid(const GridLayout& layout, const std::uint16_t* cells, const float* points,
                            const float* pose, const float* for_normals, const SampleBlock& samples,
                            ClosestBlock& closest) {
  HWY_DYNAMIC_DISPATCH(closestInGrid)(layout, cells, points, pose, for_normals, samples, closest);
}

void kernels::spreadAlong(const std::int32_t* in, std::int32_t* out, std::size_t count, std::ptrdiff_t stride) {
  HWY_DYNAMIC_DISPATCH(spreadAlong)(in, out, count, stride);
}

}  // namespace pcl_copydetect
#endif
