#pragma once

#include "align/cpd/problem.h"

namespace pcl_copydetect {

/// Affine or non-rigid CPD. Both move each point by a combination of fixed functions, so they share one M-step.
CpdResult alignDeformably(const CpdProblem& problem);

}  // namespace pcl_copydetect
