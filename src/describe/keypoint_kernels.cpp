#include "describe/keypoint_kernels.h"

#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "describe/keypoint_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "spatial/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

void meanShift(const PointLeaf* leaves, const std::uint32_t* near, std::size_t count, float radius, float* centre) {
  const Sixteen d;
  const auto from = splat(d, centre);
  auto total = hn::Zero(d);
  Vec3<Sixteen> moment{total, total, total};
  for (std::size_t leaf = 0; leaf < count; ++leaf) {
    for (std::size_t i = 0; i < kPointsPerLeaf; i += hn::Lanes(d)) {
      const auto offset = load(d, leaves[near[leaf]].at, i) - from;
      const auto weight = hn::Max(hn::Set(d, radius * radius) - dot(offset, offset), hn::Zero(d));
      total += weight;
      moment = mulAdd(offset, weight, moment);
    }
  }
  const float scale = 1 / (sumOf(total) + 1e-30F);
  centre[0] += sumOf(moment.x) * scale;
  centre[1] += sumOf(moment.y) * scale;
  centre[2] += sumOf(moment.z) * scale;
}

/// The factors of the recurrence for Schmidt's semi-normalised Legendre functions, with which each degree's
/// harmonics have squares that sum to 1.
struct Recurrence {
  std::array<std::array<float, kDegrees>, kDegrees> previous{}, before_previous{};
  std::array<float, kDegrees> diagonal{1, 1};

  Recurrence() {
    for (std::size_t m = 0; m < kDegrees; ++m) {
      const auto order = static_cast<float>(m);
      if (m > 1) diagonal[m] = diagonal[m - 1] * std::sqrt((2 * order - 1) / (2 * order));
      for (std::size_t l = m + 1; l < kDegrees; ++l) {
        const auto degree = static_cast<float>(l);
        const float norm = std::sqrt(degree * degree - order * order);
        previous[l][m] = (2 * degree - 1) / norm;
        before_previous[l][m] = std::sqrt((degree - 1) * (degree - 1) - order * order) / norm;
      }
    }
  }
};

constexpr std::size_t kBlock = 512;

/// Points inside the support, packed, and the values at them.
struct alignas(64) Block {
  Columns<kBlock + 2 * kPointsPerLeaf> at;
  std::array<std::array<float, kBlock + kPointsPerLeaf>, kHarmonics> harmonics;
  std::array<std::array<float, kBlock + kPointsPerLeaf>, kShells> shells;
  std::array<std::array<float, kPointsPerLeaf>, 10> moments;
  std::size_t size;
};

HWY_INLINE void evaluate(Block& block, std::size_t i, const Recurrence& factors) {
  const Sixteen d;
  const auto zero = hn::Zero(d), one = hn::Set(d, 1);
  const auto p = load(d, block.at, i);
  const auto length2 = dot(p, p), length = hn::Sqrt(length2 + hn::Set(d, 1e-12F));
  const auto weight = hn::Max(one - length2, zero);
  const auto w = p * weight;
  std::size_t next = 0;
  for (const Floats term : {weight, w.x, w.y, w.z, w.x * p.x, w.x * p.y, w.x * p.z, w.y * p.y, w.y * p.z, w.z * p.z}) {
    float* sum = block.moments[next++].data();
    hn::Store(hn::Load(d, sum) + term, d, sum);
  }
  for (std::size_t shell = 0; shell < kShells; ++shell) {
    const auto off = hn::Abs(hn::MulSub(length, hn::Set(d, kShells + 1), hn::Set(d, static_cast<float>(shell + 1))));
    hn::Store(hn::Max(one - off, zero), d, &block.shells[shell][i]);
  }
  const auto u = p * (one / length);
  auto cosine = one, sine = zero;
#pragma GCC unroll 7
  for (std::size_t m = 0; m < kDegrees; ++m) {
    auto earlier = zero, legendre = hn::Set(d, factors.diagonal[m]);
#pragma GCC unroll 7
    for (std::size_t l = m; l < kDegrees; ++l) {
      if (l > m) {
        const auto fall = earlier * hn::Set(d, factors.before_previous[l][m]);
        earlier = legendre;
        legendre = hn::MulSub(u.z * legendre, hn::Set(d, factors.previous[l][m]), fall);
      }
      hn::Store(legendre * cosine, d, &block.harmonics[l * l + l + m][i]);
      if (m > 0) hn::Store(legendre * sine, d, &block.harmonics[l * l + l - m][i]);
    }
    const auto turned = hn::MulSub(cosine, u.x, sine * u.y);
    sine = hn::MulAdd(sine, u.x, cosine * u.y);
    cosine = turned;
  }
}

HWY_INLINE void flush(Block& block, SupportHarmonics& sums) {
  static const Recurrence factors;
  const Sixteen d;
  // Points outside the support fill the last vector.
  for (auto& column : block.at) hn::StoreU(hn::Set(d, 1), d, &column[block.size]);
  for (std::size_t i = 0; i < block.size; i += hn::Lanes(d)) evaluate(block, i, factors);
  for (std::size_t h = 0; h < kHarmonics; ++h) {
    auto sum0 = hn::Zero(d), sum1 = sum0, sum2 = sum0, sum3 = sum0;
    for (std::size_t i = 0; i < block.size; i += hn::Lanes(d)) {
      const auto value = hn::Load(d, &block.harmonics[h][i]);
      sum0 = hn::MulAdd(value, hn::Load(d, &block.shells[0][i]), sum0);
      sum1 = hn::MulAdd(value, hn::Load(d, &block.shells[1][i]), sum1);
      sum2 = hn::MulAdd(value, hn::Load(d, &block.shells[2][i]), sum2);
      sum3 = hn::MulAdd(value, hn::Load(d, &block.shells[3][i]), sum3);
    }
    sums[h][0] += sumOf(sum0);
    sums[h][1] += sumOf(sum1);
    sums[h][2] += sumOf(sum2);
    sums[h][3] += sumOf(sum3);
  }
  block.size = 0;
}

void expandInHarmonics(const PointLeaf* leaves, const std::uint32_t* near, std::size_t count, float radius,
                       const float* centre, SupportMoments& moments, SupportHarmonics& harmonics) {
  const Sixteen d;
  Block block;  // filled as far as it is read
  block.size = 0;
  block.moments = {};
  harmonics = {};
  for (std::size_t leaf = 0; leaf < count; ++leaf) {
    for (std::size_t i = 0; i < kPointsPerLeaf; i += hn::Lanes(d)) {
      const auto p = (load(d, leaves[near[leaf]].at, i) - splat(d, centre)) * hn::Set(d, 1 / radius);
      const auto inside = dot(p, p) < hn::Set(d, 1);
      if (hn::AllFalse(d, inside)) continue;
      hn::StoreU(compressed(p.x, inside), d, &block.at[0][block.size]);
      hn::StoreU(compressed(p.y, inside), d, &block.at[1][block.size]);
      hn::StoreU(compressed(p.z, inside), d, &block.at[2][block.size]);
      block.size += hn::CountTrue(d, inside);
    }
    if (block.size >= kBlock || leaf + 1 == count) flush(block, harmonics);
  }
  const auto sum = [&](std::size_t i) { return sumOf(hn::Load(Sixteen(), block.moments[i].data())); };
  moments = {sum(0), {sum(1), sum(2), sum(3)}, {sum(4), sum(5), sum(6), sum(7), sum(8), sum(9)}};
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl_copydetect {

HWY_EXPORT(meanShift);
HWY_EXPORT(expandInHarmonics);

void kernels::meanShift(const PointLeaf* leaves, const std::uint32_t* near, std::size_t count, float radius,
                        float* centre) {
  HWY_DYNAMIC_DISPATCH(meanShift)(leaves, near, count, radius, centre);
}

void kernels::expandInHarmonics(const PointLeaf* leaves, const std::uint32_t* near, std::size_t count, float radius,
                                const float* centre, SupportMoments& moments, SupportHarmonics& harmonics) {
  HWY_DYNAMIC_DISPATCH(expandInHarmonics)(leaves, near, count, radius, centre, moments, harmonics);
}

}  // namespace pcl_copydetect
#endif
