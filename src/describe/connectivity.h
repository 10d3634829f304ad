#pragma once

#include "shape/shape.h"

namespace pcl_copydetect {

/// How a mesh's triangles are joined, whatever their order and wherever their vertices are.
struct Connectivity {
  std::uint64_t fingerprint = 0;
  /// Vertices whose surroundings are joined like no other's, in an order that equal meshes share. A regular grid,
  /// which unrelated models may have in common, has few or none.
  std::vector<std::uint32_t> landmarks;
};

Connectivity connectivityOf(const Shape& shape);

}  // namespace pcl_copydetect
