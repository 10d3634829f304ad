#pragma once

#include <pcl_copydetect/geometry.h>

namespace pcl_copydetect {

/// For a loop that is at triangle `i`: starts loading what a later one's corners hold in `by_vertex`. Files may list
/// their triangles in any order, and a large mesh's vertices do not fit in the cache.
template <typename Value>
void prefetchCorners(const std::vector<Triangle>& triangles, std::size_t i, const std::vector<Value>& by_vertex) {
  constexpr std::size_t kAhead = 16;
  if (i + kAhead >= triangles.size()) return;
  for (const std::uint32_t corner : triangles[i + kAhead]) __builtin_prefetch(&by_vertex[corner]);
}

}  // namespace pcl_copydetect
