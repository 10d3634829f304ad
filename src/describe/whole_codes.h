#pragma once

#include "describe/balls.h"

namespace pcl_copydetect {

/// Codes of a whole shape: as it is, and squeezed to equal spreads, which undoes any stretch.
using WholeCodes = std::array<Code, 2>;

WholeCodes wholeCodes(const Shape& shape);

}  // namespace pcl_copydetect
