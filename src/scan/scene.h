#pragma once

#include <pcl_copydetect/geometry.h>

namespace pcl_copydetect {

/// The objects that stand on a table or floor, largest first, each with the frame's viewpoint.
std::vector<Geometry> objectsIn(const Geometry& cleaned_frame);

}  // namespace pcl_copydetect
