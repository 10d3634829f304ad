#pragma once

#include "describe/described.h"

namespace pcl_copydetect {

/// Hashes that a mesh shares with its copies even when their area has shifted too far for whole-shape codes, as
/// smoothing and careless decimation shift it. Zero stands for none.
struct Marks {
  std::uint32_t connectivity;
  std::array<std::uint32_t, 15> triangles;
};

/// `keys` are the shape's distinctKeys().
Marks marksOf(const Described& shape, const std::vector<TriangleKey>& keys);

}  // namespace pcl_copydetect
