#pragma once

#include <string_view>

#include "shape/shape.h"

namespace pcl_copydetect {

/// The plane, box, ball, tube or cone that explains most of a piece of surface.
struct Plainness {
  std::string_view name;
  /// The share of the piece that is not on it, and which points those are.
  float unexplained = 1;
  std::vector<bool> off{};
  /// The share of the piece that faces along none of three axes at right angles.
  float oblique = 1;
  /// Some of the mesh's vertices that are not on it. An engraving has little area but many vertices.
  Points detail{};
  /// For a flat piece that is neither convex nor round: places in its holes and bays, and how near counts as on it.
  Points gaps{};
  float gap_reach = 0;
};

/// `piece` holds samples of `shape`. `noise` is how far they may be off, in the shape's radius.
Plainness plainnessOf(const Shape& shape, const std::vector<SurfacePoint>& piece, float noise);

}  // namespace pcl_copydetect
