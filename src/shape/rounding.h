#pragma once

#include <pcl_copydetect/geometry.h>

namespace pcl_copydetect {

/// How far a point may have moved when its file was written, going by the digits of the coordinates. Digits that are
/// coarser than `most` allows are taken for round dimensions, which lost nothing.
double roundingOf(const Geometry& geometry, double most);

}  // namespace pcl_copydetect
