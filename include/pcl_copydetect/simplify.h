#pragma once

#include <pcl_copydetect/geometry.h>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// A light stand-in for display. A mesh goes down to `count` triangles, or as near as it can while its surface moves by
/// under 2% of its extent. A cloud keeps up to `count` points. Throws Error if nothing is left.
Geometry simplified(Geometry geometry, std::size_t count);

}  // namespace pcl_copydetect
