#include "describe/connectivity.h"

#include "base/prefetch.h"
#include "base/random.h"

namespace pcl_copydetect {
namespace {

/// Sorted by key. A key that many triangles share says nothing about where one is, and is left out.
std::vector<TriangleKey> keysOf(const Shape& shape, const std::vector<std::uint64_t>& labels) {
  constexpr std::size_t kUsualKeys = 192, kMostPerKey = 2;
  const std::vector<Triangle>& triangles = shape.triangles();
  const std::uint64_t bound = (std::uint64_t{kUsualKeys} << 32U) / triangles.size();
  std::vector<TriangleKey> keys;
  for (std::uint32_t i = 0; i < triangles.size(); ++i) {
    prefetchCorners(triangles, i, labels);
    Triangle t = triangles[i];
    const std::uint64_t sum = labels[t[0]] + labels[t[1]] + labels[t[2]];
    if (sum >> 32U >= bound) continue;
    std::sort(t.begin(), t.end(), [&](std::uint32_t a, std::uint32_t b) { return labels[a] < labels[b]; });
    const auto at = [&](int corner) { return shape.vertices()[t[corner]]; };
    const float size = std::sqrt((at(1) - at(0)).cross(at(2) - at(0)).norm());
    if (labels[t[0]] != labels[t[1]] && labels[t[1]] != labels[t[2]] && size > 1e-5F)
      keys.push_back({static_cast<std::uint32_t>(sum), t, i, size});
  }
  const auto by_key = [](const TriangleKey& a, const TriangleKey& b) { return a.key < b.key; };
  std::stable_sort(keys.begin(), keys.end(), by_key);
  std::vector<TriangleKey> rare;
  for (auto first = keys.begin(); first != keys.end();) {
    const auto last = std::upper_bound(first, keys.end(), *first, by_key);
    if (static_cast<std::size_t>(last - first) <= kMostPerKey) rare.insert(rare.end(), first, last);
    first = last;
  }
  return rare;
}

}  // namespace

Connectivity connectivityOf(const Shape& shape) {
  if (!shape.isMesh()) return {};
  // Weisfeiler and Leman's refinement: each round folds the neighbours' labels into a vertex's own.
  std::vector<std::uint64_t> labels(shape.vertices().size(), 1), sums(labels.size());
  const std::vector<Triangle>& triangles = shape.triangles();
  for (int round = 0; round < 4; ++round) {
    for (std::size_t i = 0; i < triangles.size(); ++i) {
      prefetchCorners(triangles, i, labels);
      prefetchCorners(triangles, i, sums);
      const auto [a, b, c] = triangles[i];
      const std::uint64_t sum = labels[a] + labels[b] + labels[c];
      for (const std::uint32_t corner : {a, b, c}) sums[corner] += sum;
    }
    std::transform(sums.begin(), sums.end(), labels.begin(), scramble);
  }
  constexpr std::size_t kSets = 1024;
  Connectivity connectivity;
  std::vector<Eigen::Vector4d> sets(kSets, Eigen::Vector4d::Zero());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    connectivity.fingerprint += labels[i];
    sets[labels[i] % kSets] += shape.vertices()[i].cast<double>().homogeneous().eval();
  }
  std::size_t lone = 0;
  for (const Eigen::Vector4d& sum : sets) {
    if (sum.w() > 0) connectivity.landmarks.emplace_back(sum.hnormalized().cast<float>());
    lone += sum.w() == 1 ? 1 : 0;
  }
  connectivity.irregular = lone >= 30 || connectivity.landmarks.size() >= 128;
  connectivity.keys = keysOf(shape, labels);
  return connectivity;
}

}  // namespace pcl_copydetect
