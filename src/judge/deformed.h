#pragma once

#include <pcl_copydetect/compare.h>

#include "judge/regions.h"

namespace pcl_copydetect {

/// Two shapes that agree once one has been bent, posed, sculpted or smoothed.
struct DeformedRegion : SharedRegion {
  /// What was done, in words.
  std::vector<std::string> edits;
  std::vector<Landmark> landmarks;
};

/// Nothing unless there is evidence enough, and the deformation explains clearly more than the `rigid` regions do.
std::optional<DeformedRegion> deformedRegion(const Assembly& model, const Assembly& query, const Regions& rigid);

}  // namespace pcl_copydetect
