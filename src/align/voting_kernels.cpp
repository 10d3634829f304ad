#include "align/voting_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "align/voting_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

/// atan2 as a share of a full turn, to a quarter of a degree.
HWY_INLINE Floats angleOf(Floats y, Floats x) {
  const Sixteen d;
  const auto one = hn::Set(d, 1);
  const auto ratio = hn::Min(hn::Abs(x), hn::Abs(y)) / hn::Max(hn::Max(hn::Abs(x), hn::Abs(y)), hn::Set(d, 1e-20F));
  auto angle = ratio * hn::MulAdd(one - ratio, hn::Set(d, 0.04345F), hn::Set(d, 0.125F));
  angle = hn::IfThenElse(hn::Abs(x) < hn::Abs(y), hn::Set(d, 0.25F) - angle, angle);
  return hn::CopySign(hn::IfThenElse(x < hn::Zero(d), hn::Set(d, 0.5F) - angle, angle), y);
}

void measurePairs(PairBlock& block) {
  const Sixteen d;
  for (std::size_t i = 0; i < kPairsPerBlock; i += hn::Lanes(d)) {
    const auto at = load(d, block.at, i), normal = load(d, block.normal, i);
    const auto bearing = angleOf(at.y, at.x);
    const auto across = hn::Sqrt(hn::MulAdd(normal.x, normal.x, normal.y * normal.y));
    hn::StoreU(hn::Sqrt(hn::MulAdd(at.x, at.x, at.y * at.y)), d, &block.distance[i]);
    hn::StoreU(bearing, d, &block.bearing[i]);
    hn::StoreU(angleOf(across, normal.z), d, &block.tilt[i]);
    hn::StoreU(angleOf(normal.y, normal.x) - bearing, d, &block.twist[i]);
  }
}

Peak takePeak(std::uint8_t* tally, std::size_t turns, std::size_t points) {
  const hn::CappedTag<std::uint8_t, 64> d;
  const auto row = [&](std::size_t turn) { return tally + (turn < turns ? turn : turn - turns) * points; };
  const auto sum = [&](std::size_t turn, std::size_t point) {
    return hn::SaturatedAdd(hn::LoadU(d, row(turn) + point), hn::LoadU(d, row(turn + 1) + point));
  };
  std::array<std::uint8_t, 64> lanes{};
  std::uint8_t most = 0;
  std::size_t first = 0;
  for (std::size_t point = 0; point < points; point += hn::Lanes(d)) {
    auto highest = hn::Zero(d);
    for (std::size_t turn = 0; turn < turns; ++turn) highest = hn::Max(highest, sum(turn, point));
    hn::StoreU(highest, d, lanes.data());
    std::uint8_t own = 0;
    for (const std::uint8_t lane : lanes) own = own > lane ? own : lane;
    first = own > most ? point : first;
    most = own > most ? own : most;
  }
  for (std::size_t turn = 0; turn < turns && most > 0; ++turn) {
    const auto lane = hn::FindFirstTrue(d, sum(turn, first) == hn::Set(d, most));
    if (lane < 0) continue;
    const std::size_t point = first + lane;
    const float later = row(turn + 1)[point], both = later + static_cast<float>(row(turn)[point]);
    row(turn)[point] = row(turn + 1)[point] = 0;
    return {most, point, static_cast<float>(turn) + later / both};
  }
  return {};
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl_copydetect {

HWY_EXPORT(measurePairs);
HWY_EXPORT(takePeak);

void kernels::measurePairs(PairBlock& block) {
  HWY_DYNAMIC_DISPATCH(measurePairs)(block);
}

Peak kernels::takePeak(std::uint8_t* tally, std::size_t turns, std::size_t points) {
  return HWY_DYNAMIC_DISPATCH(takePeak)(tally, turns, points);
}

}  // namespace pcl_copydetect
#endif
