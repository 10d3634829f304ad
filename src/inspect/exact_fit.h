#pragma once

#include "align/refine.h"
#include "inspect/nominal.h"

namespace pcl_copydetect {

/// Lengths are in the model's radius.
struct ExactFit {
  int steps = 0;
  /// Deviations beyond a limit pull on nothing. It starts at `widest`, and narrows to what most points need, but not
  /// under `narrowest`.
  float widest = 0, narrowest = 0;
  Freedom freedom = Freedom::kRigid;

  /// Moves the points onto the true mesh by point-to-plane steps.
  Pose operator()(const Gauge& gauge, const Points& points, Pose pose) const;
};

}  // namespace pcl_copydetect
