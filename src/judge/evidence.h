#pragma once

#include <functional>

#include "align/correspondences.h"

namespace pcl_copydetect {

/// What one shape's surface, near another's, says for their being the same.
struct Evidence {
  /// How much better "the same surface, and noise" explains it than simple shapes and a look-alike's luck do.
  float bits = 0;
  /// The bits that are left if features as fine as a stock solid's facets do not count.
  float coarse_bits = 0;
  /// In the shape's frame: the size of the shared surface, and the area that agrees to within the noise.
  float size = 0, area = 0;
  /// The share of the shape that lies on the other, to within the end of the noise's tail.
  float coverage = 0;
};

/// Samples that are accounted for already, and say nothing more.
using Explained = std::function<bool(const Eigen::Vector3f&)>;

/// `across` leads from the frame of `from` to that of `onto`. That many features are `charged` for its freedoms.
Evidence weigh(const Shape& from, const Shape& onto, const Pose& across, float charged, const Explained& explained);

/// The same for some of the surface alone: the samples that cover a part of this size.
Evidence weighPart(const Shape& from, const Shape& onto, const Pose& across, float charged,
                   const std::vector<SurfacePoint>& samples, float size);

/// How often unrelated models have that many bits.
double chanceOf(float bits);

}  // namespace pcl_copydetect
