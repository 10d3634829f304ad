#pragma once

#include <string_view>

#include "shape/shape.h"

namespace pcl_copydetect {

/// The plane, box, ball or tube that explains most of a piece of surface.
struct Plainness {
  std::string_view name;
  /// The share of the piece that is not on it.
  float unexplained = 1;
  /// Some of the mesh's vertices that are not on it. An engraving has little area but many vertices.
  Points detail{};
  /// For a flat piece, how far its outline is from both convex and round, from 0 to 1.
  float outline = 0;
};

/// `piece` holds samples of `shape`. `noise` is how far they may be off, in the shape's radius.
Plainness plainnessOf(const Shape& shape, const std::vector<SurfacePoint>& piece, float noise);

}  // namespace pcl_copydetect
