#include "describe/triangle_keys.h"

#include <cstring>
#include <unordered_map>

#include "base/prefetch.h"
#include "base/random.h"
#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

/// Steps of 3 to 6%, from a float's exponent and leading bits. The factor keeps the round ratios that CAD models are
/// full of away from the steps' edges.
std::uint64_t logStep(float ratio) {
  ratio *= 1.0137F;
  std::uint32_t bits = 0;
  std::memcpy(&bits, &ratio, sizeof bits);
  return bits >> 19U & 0x3ffU;
}

}  // namespace

std::vector<std::pair<const TriangleKey*, const TriangleKey*>> equalKeys(const std::vector<TriangleKey>& one,
                                                                         const std::vector<TriangleKey>& other) {
  std::vector<std::pair<std::uint32_t, const TriangleKey*>> sorted;
  for (const TriangleKey& key : other) sorted.emplace_back(key.key, &key);
  std::sort(sorted.begin(), sorted.end());
  std::vector<std::pair<const TriangleKey*, const TriangleKey*>> pairs;
  for (const TriangleKey& key : one) {
    auto same =
        std::partition_point(sorted.begin(), sorted.end(), [&](const auto& own) { return own.first < key.key; });
    for (; same != sorted.end() && same->first == key.key; ++same) pairs.emplace_back(&key, same->second);
  }
  return pairs;
}

KeyedTriangles::KeyedTriangles(const Shape& shape)
    : shape_(&shape),
      areas_(shape.triangles().size()),
      around_(shape.isMesh() ? shape.vertices().size() : 0),
      priorities_(areas_.size()) {
  const Points& at = shape.vertices();
  const std::vector<Triangle>& triangles = shape.triangles();
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    prefetchCorners(triangles, i, at);
    prefetchCorners(triangles, i, around_);
    const Triangle& t = triangles[i];
    areas_[i] = (at[t[1]] - at[t[0]]).cross(at[t[2]] - at[t[0]]).norm();
    for (const std::uint32_t corner : t) around_[corner] += areas_[i];
  }
  parallelChunks(triangles.size(), 1U << 16U, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      prefetchCorners(triangles, i, at);
      prefetchCorners(triangles, i, around_);
      if (!(areas_[i] > 1e-10F && areas_[i] < 1e10F)) continue;
      const TriangleKey key = keyOf(i);
      const bool sliver = areas_[i] < 0.01F * key.size * key.size;
      priorities_[i] = sliver ? 0 : std::sqrt(areas_[i]) / (static_cast<float>(key.key) + 1);
    }
  });
}

inline TriangleKey KeyedTriangles::keyOf(std::size_t i) const {
  const Points& at = shape_->vertices();
  const Triangle& t = shape_->triangles()[i];
  const Eigen::Array3f edges2((at[t[1]] - at[t[2]]).squaredNorm(), (at[t[2]] - at[t[0]]).squaredNorm(),
                              (at[t[0]] - at[t[1]]).squaredNorm());
  // Edges that are equal but for rounding are ordered by what lies around their corners.
  const Eigen::Array3f stars(around_[t[0]], around_[t[1]], around_[t[2]]);
  const Eigen::Array3f rank = edges2 * (1 + 0.01F * stars / stars.sum());
  const int second = static_cast<int>(rank[1] >= rank[0]) + static_cast<int>(rank[1] > rank[2]);
  const int first = static_cast<int>(rank[0] > rank[1]) + static_cast<int>(rank[0] > rank[2]);
  std::array<int, 3> order{};
  order[first] = 0;
  order[second] = 1;
  order[3 - first - second] = 2;
  const Eigen::Array3f edges = edges2.sqrt();
  const float size = edges[order[2]];
  std::uint64_t bits = 0;
  for (int k = 0; k < 2; ++k) bits = bits << 10U | static_cast<std::uint32_t>(edges[order[k]] / size * 251.3F + 0.37F);
  for (const int k : order) bits = bits << 10U | logStep(stars[k] / areas_[i]);
  return TriangleKey{static_cast<std::uint32_t>(scramble(bits)),
                     {t[order[0]], t[order[1]], t[order[2]]},
                     static_cast<std::uint32_t>(i),
                     size};
}

std::vector<TriangleKey> KeyedTriangles::first(std::size_t count, const std::vector<std::uint32_t>* among) const {
  constexpr int kMostPerKey = 8;
  std::vector<TriangleKey> keys;
  std::unordered_map<std::uint32_t, int> counts(2 * count);
  for (const std::uint32_t i : among != nullptr ? reordered(*among, bestOf(reordered(priorities_, *among), 2 * count))
                                                : bestOf(priorities_, 2 * count)) {
    if (priorities_[i] == 0 || keys.size() == count) break;
    const TriangleKey key = keyOf(i);
    if (++counts[key.key] <= kMostPerKey) keys.push_back(key);
  }
  return keys;
}

}  // namespace pcl_copydetect
