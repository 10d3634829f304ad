#pragma once

#include "describe/triangle_keys.h"

namespace pcl_copydetect {

/// How a mesh's triangles are joined, whatever their order and wherever their vertices are.
struct Connectivity {
  std::uint64_t fingerprint = 0;
  /// The centroids of sets of vertices that are chosen by how their surroundings are joined. They correspond one to
  /// one between equal meshes, even where parts repeat and single vertices cannot be told apart.
  Points landmarks;
  /// Whether it is too varied for unrelated models to have in common, as they may a regular grid.
  bool irregular = false;

  /// Triangles that are keyed by how their surroundings are joined, with their corners in an order that follows from
  /// that. Bending changes none, and a cut only those beside it. A piece picks what the whole picks there.
  std::vector<TriangleKey> keys;

  /// For indexes. It is 0 for a cloud.
  std::uint32_t hash() const { return static_cast<std::uint32_t>(fingerprint); }
};

Connectivity connectivityOf(const Shape& shape);

}  // namespace pcl_copydetect
