#include "paper/product_kernels.h"

#include <algorithm>
#include <array>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paper/product_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pcl_copydetect::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Doubles = hn::CappedTag<double, 8>;
constexpr std::size_t kStrip = 2 * hn::MaxLanes(Doubles()), kTileColumns = 4, kDepth = 128, kStrips = 96 / kStrip;

/// Two vectors by four columns of the result stay in registers while a packed strip of a streams past.
HWY_INLINE void addTile(const double* strip, const double* b, std::size_t b_stride, std::size_t depth, double* c,
                        std::size_t c_stride, std::size_t rows, std::size_t columns) {
  const Doubles d;
  auto top0 = hn::Zero(d), top1 = top0, top2 = top0, top3 = top0, low0 = top0, low1 = top0, low2 = top0, low3 = top0;
  const auto column = [&](std::size_t j) { return b + std::min(j, columns - 1) * b_stride; };
  const double *b0 = column(0), *b1 = column(1), *b2 = column(2), *b3 = column(3);
  for (std::size_t k = 0; k < depth; ++k) {
    const auto top = hn::Load(d, strip + k * kStrip), low = hn::Load(d, strip + k * kStrip + kStrip / 2);
    top0 = hn::MulAdd(top, hn::Set(d, b0[k]), top0);
    low0 = hn::MulAdd(low, hn::Set(d, b0[k]), low0);
    top1 = hn::MulAdd(top, hn::Set(d, b1[k]), top1);
    low1 = hn::MulAdd(low, hn::Set(d, b1[k]), low1);
    top2 = hn::MulAdd(top, hn::Set(d, b2[k]), top2);
    low2 = hn::MulAdd(low, hn::Set(d, b2[k]), low2);
    top3 = hn::MulAdd(top, hn::Set(d, b3[k]), top3);
    low3 = hn::MulAdd(low, hn::Set(d, b3[k]), low3);
  }
  alignas(64) std::array<double, kStrip * kTileColumns> tile;
  double* next = tile.data();
  for (const auto sum : {top0, low0, top1, low1, top2, low2, top3, low3}) {
    hn::Store(sum, d, next);
    next += kStrip / 2;
  }
  for (std::size_t j = 0; j < columns; ++j) {
    double* sums = c + j * c_stride;
    std::size_t i = 0;
    for (; i + hn::Lanes(d) <= rows; i += hn::Lanes(d))
      hn::StoreU(hn::LoadU(d, sums + i) + hn::Load(d, &tile[j * kStrip + i]), d, sums + i);
    for (; i < rows; ++i) sums[i] += tile[j * kStrip + i];
  }
}

void addProduct(const double* a, const double* b, double* c, std::size_t rows, std::size_t inner, std::size_t columns) {
  alignas(64) std::array<double, kStrips * kStrip * kDepth> packed{};
  for (std::size_t k0 = 0; k0 < inner; k0 += kDepth) {
    const std::size_t depth = std::min(kDepth, inner - k0);
    for (std::size_t i0 = 0; i0 < rows; i0 += kStrips * kStrip) {
      const std::size_t height = std::min(kStrips * kStrip, rows - i0);
      for (std::size_t k = 0; k < depth; ++k) {
        const double* column = a + (k0 + k) * rows + i0;
        std::size_t i = 0;
        for (; i + kStrip <= height; i += kStrip)
          std::memcpy(&packed[i * kDepth + k * kStrip], column + i, kStrip * sizeof(double));
        if (i < height) std::copy(column + i, column + height, &packed[i * kDepth + k * kStrip]);
      }
      for (std::size_t j = 0; j < columns; j += kTileColumns) {
        for (std::size_t i = 0; i < height; i += kStrip) {
          addTile(&packed[i * kDepth], b + j * inner + k0, inner, depth, c + j * rows + i0 + i, rows,
                  std::min(kStrip, height - i), std::min(kTileColumns, columns - j));
        }
      }
    }
  }
}

}  // namespace pcl_copydetect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pcl_copydetect {

HWY_EXPORT(addProduct);

void kernels::addProduct(const double* a, const double* b, double* c, std::size_t rows, std::size_t inner,
                         std::size_t columns) {
  HWY_DYNAMIC_DISPATCH(addProduct)(a, b, c, rows, inner, columns);
}

}  // namespace pcl_copydetect
#endif
