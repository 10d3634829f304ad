#pragma once

#include "shape/shape.h"

namespace pcl_copydetect {

/// A triangle's proportions, and its size against the triangles around each corner, as one number. It survives any
/// turn, scale, mirror, cut or merge, so one shared key gives a whole pose; noise or new triangles destroy it.
struct TriangleKey {
  std::uint32_t key;
  /// Ordered by the length of the opposite edge.
  Triangle corners;
  /// The longest edge.
  float size;
};

/// The first `count` triangles in an order that depends only on their keys and relative sizes, so that a part of a
/// mesh picks what the whole picks there. At most a few share a key. A cloud has none.
std::vector<TriangleKey> triangleKeys(const Shape& shape, std::size_t count);

/// The first of those, one for each key: what stands for a model in an index.
std::vector<TriangleKey> distinctKeys(const Shape& shape);

}  // namespace pcl_copydetect
