#pragma once

#include "align/deformation.h"

namespace pcl_copydetect {

/// A smooth warp brings any two figures together, so that they then agree is no evidence. Parts that agree in detail
/// without it, all at one scale, are.
struct StiffParts {
  /// Of small parts and single triangles all over the shape, summed; and of the one large part that has not been
  /// touched.
  float bits = 0, untouched_bits = 0;
  /// The similarity that lays most of the one on the other.
  Pose main = Pose::Identity();
  /// Some parts are turned against others, as limbs are.
  bool jointed = false;
};

StiffParts weighStiffParts(const Deformation& deformation);

}  // namespace pcl_copydetect
