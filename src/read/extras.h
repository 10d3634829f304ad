#pragma once

#include <filesystem>
#include <string>

namespace pcl_copydetect {

/// What a file holds besides bare triangles or points, in words such as "colours". It is empty only if the file is
/// known to hold nothing else but comments: a format that is not looked into may hold anything. Throws Error.
std::string extrasOf(const std::filesystem::path& file, const std::string& format = "");

}  // namespace pcl_copydetect
