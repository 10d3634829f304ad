#pragma once

#include <pcl_copydetect/files.h>

#include <memory>
#include <string>

#include "describe/assembly.h"

namespace pcl_copydetect {

/// What tells one file from another, whatever path leads to it.
std::pair<std::uint64_t, std::uint64_t> identityOf(const std::string& file);

/// Throws Error, naming the file.
std::unique_ptr<Assembly> readShape(const std::string& file);

}  // namespace pcl_copydetect
