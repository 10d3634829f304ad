#include "spatial/grid_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "spatial/grid_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void spreadAlong(const std::int32_t* in, std::int32_t* out, std::size_t count, std::ptrdiff_t stride) {
  const hn::CappedTag<std::int32_t, 16> d;
  for (std::size_t i = 0; i < count; i += hn::Lanes(d)) {
    auto least = hn::LoadU(d, in + i);
    for (std::int32_t step = 1; step <= kernels::kGridReach; ++step) {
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

HWY_EXPORT(spreadAlong);

void kernels::spreadAlong(const std::int32_t* in, std::int32_t* out, std::size_t count, std::ptrdiff_t stride) {
  HWY_DYNAMIC_DISPATCH(spreadAlong)(in, out, count, stride);
}

}  // namespace pcl_copydetect
#endif
