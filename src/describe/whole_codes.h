#pragma once

#include "describe/balls.h"

namespace pcl_copydetect {

/// Codes of a whole shape: as it is, and squeezed to equal spreads, which undoes any stretch.
using WholeCodes = std::array<Code, 2>;

/// Shapes whose first codes are this near are worth every effort to align.
constexpr std::int32_t kAlikeCodes2 = 200;

WholeCodes wholeCodes(const Shape& shape);

}  // namespace pcl_copydetect
