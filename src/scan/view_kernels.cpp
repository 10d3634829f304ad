#include "scan/view_kernels.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scan/view_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

/// A quarter of the circle; the rest follows by symmetry.
struct TurnTable {
  std::array<std::array<float, kWaves>, kViewTurns / 4 + 1> cosines{}, sines{};

  TurnTable() {
    for (std::size_t turn = 0; turn < cosines.size(); ++turn) {
      for (std::size_t wave = 0; wave < kWaves; ++wave) {
        const double angle = 2 * M_PI * static_cast<double>(turn * wave) / kViewTurns;
        cosines[turn][wave] = static_cast<float>(std::cos(angle));
        sines[turn][wave] = static_cast<float>(std::sin(angle));
      }
    }
  }
};

HWY_INLINE Floats widened(const std::int8_t* bytes) {
  const hn::RebindToSigned<Sixteen> whole;
  return hn::ConvertTo(Sixteen(), hn::PromoteTo(whole, hn::LoadU(hn::Rebind<std::int8_t, Sixteen>(), bytes)));
}

template <std::size_t kWaveCount, std::size_t kBandCount>
HWY_INLINE void correlate(const WaveBlock<kWaveCount, kBandCount>& block,
                          const typename WaveBlock<kWaveCount, kBandCount>::Waves& query, float* correlations,
                          float* turns) {
  static_assert(kWaveCount <= kWaves && kWaveCount % 2 == 0);
  static const TurnTable table;
  const Sixteen d;
  for (std::size_t i = 0; i < kViewsPerBlock; i += hn::Lanes(d)) {
    alignas(64) std::array<std::array<float, kViewsPerBlock>, kWaveCount> real, imaginary;
    for (std::size_t wave = 0; wave < kWaveCount; ++wave) {
      auto cc = hn::Zero(d), ss = cc, cs = cc, sc = cc;
#pragma GCC unroll 16
      for (std::size_t band = 0; band < kBandCount; ++band) {
        const auto c = widened(&block.waves[wave][band][0][i]), s = widened(&block.waves[wave][band][1][i]);
        const auto query_c = hn::Set(d, query[wave][band][0]), query_s = hn::Set(d, query[wave][band][1]);
        cc = hn::MulAdd(query_c, c, cc);
        ss = hn::MulAdd(query_s, s, ss);
        cs = hn::MulAdd(query_c, s, cs);
        sc = hn::MulAdd(query_s, c, sc);
      }
      hn::Store(cc + ss, d, real[wave].data());
      hn::Store(sc - cs, d, imaginary[wave].data());
    }
    auto best = hn::Set(d, -1e30F), best_turn = hn::Zero(d);
    const auto consider = [&](Floats value, std::size_t turn) HWY_ATTR {
      best_turn = hn::IfThenElse(value > best, hn::Set(d, static_cast<float>(turn)), best_turn);
      best = hn::Max(best, value);
    };
    for (std::size_t turn = 0; turn < table.cosines.size(); ++turn) {
      auto even_cos = hn::Zero(d), odd_cos = even_cos, even_sin = even_cos, odd_sin = even_cos;
#pragma GCC unroll 6
      for (std::size_t wave = 0; wave < kWaveCount; wave += 2) {
        even_cos = hn::MulAdd(hn::Load(d, real[wave].data()), hn::Set(d, table.cosines[turn][wave]), even_cos);
        even_sin = hn::MulAdd(hn::Load(d, imaginary[wave].data()), hn::Set(d, table.sines[turn][wave]), even_sin);
        odd_cos = hn::MulAdd(hn::Load(d, real[wave + 1].data()), hn::Set(d, table.cosines[turn][wave + 1]), odd_cos);
        odd_sin = hn::MulAdd(hn::Load(d, imaginary[wave + 1].data()), hn::Set(d, table.sines[turn][wave + 1]), odd_sin);
      }
      consider(even_cos + even_sin + (odd_cos + odd_sin), turn);
      consider(even_cos + even_sin - (odd_cos + odd_sin), kViewTurns / 2 + turn);
      consider(even_cos - even_sin + (odd_cos - odd_sin), kViewTurns - turn);
      consider(even_cos - even_sin - (odd_cos - odd_sin), kViewTurns / 2 - turn);
    }
    hn::StoreU(best * hn::LoadU(d, &block.units[i]), d, correlations + i);
    hn::StoreU(best_turn, d, turns + i);
  }
}

void correlateViews(const ViewBlock& block, const ViewWaves& query, float* correlations, float* turns) {
  correlate(block, query, correlations, turns);
}

void correlateReliefs(const ReliefBlock& block, const ReliefWaves& query, float* correlations, float* turns) {
  correlate(block, query, correlations, turns);
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl_copydetect {

HWY_EXPORT(correlateViews);
HWY_EXPORT(correlateReliefs);

void kernels::correlateViews(const ViewBlock& block, const ViewWaves& query, float* correlations, float* turns) {
  HWY_DYNAMIC_DISPATCH(correlateViews)(block, query, correlations, turns);
}

void kernels::correlateViews(const ReliefBlock& block, const ReliefWaves& query, float* correlations, float* turns) {
  HWY_DYNAMIC_DISPATCH(correlateReliefs)(block, query, correlations, turns);
}

}  // namespace pcl_copydetect
#endif
