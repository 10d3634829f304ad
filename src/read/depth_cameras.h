#pragma once

#include "read/depth_png.h"

namespace pcl_copydetect {

/// The camera that took `image`: the one given, or else that of a BOP camera file in its usual place.
DepthCamera cameraOf(const std::filesystem::path& image, const DepthOptions& options);

}  // namespace pcl_copydetect
