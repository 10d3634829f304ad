#pragma once

#include "shape/shape.h"

namespace pcl_copydetect {

/// A triangle's proportions, and its size against the triangles around each corner, as one number. It survives any
/// turn, scale, mirror, cut or merge, so one shared key gives a whole pose; noise or new triangles destroy it.
struct TriangleKey {
  std::uint32_t key;
  /// Ordered by the length of the opposite edge.
  Triangle corners;
  std::uint32_t triangle;
  /// The longest edge.
  float size;
};

/// Each of the one's keys with each equal key of the other, both in their own order.
std::vector<std::pair<const TriangleKey*, const TriangleKey*>> equalKeys(const std::vector<TriangleKey>& one,
                                                                         const std::vector<TriangleKey>& other);

/// A mesh's triangles in an order that depends only on their keys and relative sizes, so that a part of a mesh picks
/// what the whole picks there. The shape must outlive it.
class KeyedTriangles {
 public:
  explicit KeyedTriangles(const Shape& shape);

  /// Up to `count`, of all triangles or `among` some. At most a few share a key. A cloud has none.
  std::vector<TriangleKey> first(std::size_t count, const std::vector<std::uint32_t>* among = nullptr) const;

 private:
  TriangleKey keyOf(std::size_t triangle) const;

  const Shape* shape_;
  std::vector<float> areas_, around_, priorities_;
};

}  // namespace pcl_copydetect
