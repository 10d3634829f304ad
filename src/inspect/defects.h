#pragma once

#include <pcl_copydetect/inspect.h>

#include "inspect/deviation_field.h"

namespace pcl_copydetect {

/// Largest deviation first, in the model's frame.
std::vector<Defect> defectsIn(const DeviationField& field, float tolerance);

/// The least deviation that counts at a point with this standard error.
inline float resolutionOf(float tolerance, float error) {
  return std::max(tolerance, DeviationField::kSignificant * error);
}

}  // namespace pcl_copydetect
