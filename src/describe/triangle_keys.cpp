#include "describe/triangle_keys.h"

#include <cstring>
#include <unordered_map>
#include <unordered_set>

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

std::vector<TriangleKey> triangleKeys(const Shape& shape, std::size_t count) {
  const Points& at = shape.vertices();
  const std::vector<Triangle>& triangles = shape.triangles();
  std::vector<float> areas(triangles.size()), around(shape.isMesh() ? at.size() : 0);
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    prefetchCorners(triangles, i, at);
    prefetchCorners(triangles, i, around);
    const Triangle& t = triangles[i];
    areas[i] = (at[t[1]] - at[t[0]]).cross(at[t[2]] - at[t[0]]).norm();
    for (const std::uint32_t corner : t) around[corner] += areas[i];
  }
  const auto key_of = [&](std::size_t i) {
    const Triangle& t = triangles[i];
    const Eigen::Array3f edges2((at[t[1]] - at[t[2]]).squaredNorm(), (at[t[2]] - at[t[0]]).squaredNorm(),
                                (at[t[0]] - at[t[1]]).squaredNorm());
    // Edges that are equal but for rounding are ordered by what lies around their corners.
    const Eigen::Array3f stars(around[t[0]], around[t[1]], around[t[2]]);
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
    for (int k = 0; k < 2; ++k)
      bits = bits << 10U | static_cast<std::uint32_t>(edges[order[k]] / size * 251.3F + 0.37F);
    for (const int k : order) bits = bits << 10U | logStep(stars[k] / areas[i]);
    return TriangleKey{static_cast<std::uint32_t>(scramble(bits)), {t[order[0]], t[order[1]], t[order[2]]}, size};
  };

  std::vector<float> priorities(triangles.size());
  parallelChunks(triangles.size(), 1U << 16U, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      prefetchCorners(triangles, i, at);
      prefetchCorners(triangles, i, around);
      if (!(areas[i] > 1e-10F && areas[i] < 1e10F)) continue;
      const TriangleKey key = key_of(i);
      const bool sliver = areas[i] < 0.01F * key.size * key.size;
      priorities[i] = sliver ? 0 : std::sqrt(areas[i]) / (static_cast<float>(key.key) + 1);
    }
  });
  constexpr int kMostTwins = 8;
  std::vector<TriangleKey> keys;
  std::unordered_map<std::uint32_t, int> twins(2 * count);
  for (const std::uint32_t i : bestOf(priorities, 2 * count)) {
    if (priorities[i] == 0 || keys.size() == count) break;
    const TriangleKey key = key_of(i);
    if (++twins[key.key] <= kMostTwins) keys.push_back(key);
  }
  return keys;
}

std::vector<TriangleKey> distinctKeys(const Shape& shape) {
  constexpr std::size_t kMost = 96;
  std::vector<TriangleKey> keys;
  std::unordered_set<std::uint32_t> seen;
  for (const TriangleKey& key : triangleKeys(shape, 2 * kMost)) {
    if (keys.size() < kMost && seen.insert(key.key).second) keys.push_back(key);
  }
  return keys;
}

}  // namespace pcl_copydetect
