#pragma once

#include <filesystem>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Where the library pcl_copydetect::io lies. Its modules and reader programs must be there too.
const std::filesystem::path& libraryFolder();

}  // namespace pcl_copydetect
