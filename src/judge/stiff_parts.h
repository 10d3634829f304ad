#pragma once

#include "align/deformation.h"

namespace pcl_copydetect {

/// A smooth warp brings any two figures together, so that they then agree is no evidence. Parts that agree in detail
/// without it, all at one scale, are.
struct StiffParts {
  /// `gain` is for shapes that agree as wholes once deformed.
  float bits(float gain) const { return std::max(gain * main_bits, main_window_bits) + other_bits; }

  /// Of the largest stiff part, which a brush or a pose has left untouched: weighed in one, and window by window.
  float main_bits = 0, main_window_bits = 0;
  /// Of the windows elsewhere, and of single triangles.
  float other_bits = 0;
  /// The similarity that lays most of the one on the other.
  Pose main = Pose::Identity();
  /// Some parts are turned against others, as limbs are.
  bool jointed = false;
};

StiffParts weighStiffParts(const Deformation& deformation);

}  // namespace pcl_copydetect
