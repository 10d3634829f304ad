#pragma once

#include "align/cpd/problem.h"

namespace pcl_copydetect {

/// Rigid CPD where the clouds show the same surface. Where they do not, it tries several starts, finishes each by
/// point-to-plane steps, and keeps the caller's own unless another is clearly better.
CpdResult alignRobustly(const CpdProblem& problem);

}  // namespace pcl_copydetect
