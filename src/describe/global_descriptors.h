#pragma once

#include "describe/keypoints.h"

namespace pcl_copydetect {

/// Descriptors of a whole shape: as it is, and squeezed to equal spreads, which undoes any stretch.
using GlobalDescriptors = std::array<Descriptor, 2>;

/// Shapes whose first descriptors are this near are worth every effort to align.
constexpr std::int32_t kAlikeDescriptors2 = 200;

/// How far the squeezed descriptor of a shape usually is from that of its twofold stretch, and how far it can be.
constexpr std::int32_t kUsualStretch2 = 4000, kFarthestStretch2 = 15'000;

Descriptor globalDescriptor(const Shape& shape);
Descriptor squeezedDescriptor(const Shape& shape);

/// Of the space that the surface passes through, however many layers it has there. Remeshing merges layers, and makes
/// two of a single sheet.
Descriptor occupancyDescriptor(const Shape& shape);

/// A mesh's vertices, or a cloud's points, taken as they are. A cloud that was made of a mesh's vertices has the same.
struct VertexCloud {
  explicit VertexCloud(const Shape& shape);

  /// Within the shape's own.
  Frame frame;
  Descriptor descriptor;
};

}  // namespace pcl_copydetect
