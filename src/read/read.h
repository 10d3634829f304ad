#pragma once

#include <pcl_copydetect/io.h>

#include "read/isolation.h"

namespace pcl_copydetect {

/// readGeometry, with the names of the file's companions. `format` stands in for an extension that is not known.
Reading readWithCompanions(const std::filesystem::path& file, const DepthOptions& depth = {},
                           const std::string& format = "");

}  // namespace pcl_copydetect
