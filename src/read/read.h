#pragma once

#include <pcl_copydetect/io.h>

#include "read/isolation.h"

namespace pcl_copydetect {

/// readGeometry, with the names of the file's companions.
Reading readWithCompanions(const std::filesystem::path& file, const DepthOptions& depth = {});

}  // namespace pcl_copydetect
