#pragma once

#include <pcl_copydetect/geometry.h>

#include <filesystem>
#include <string_view>

// Each parser turns a whole file's bytes into geometry that is not yet cleaned, or throws Error with the cause.
namespace pcl_copydetect {

Geometry parseStl(std::string_view bytes);
Geometry parsePly(std::string_view bytes);
Geometry parseObj(std::string_view bytes);
Geometry parseOff(std::string_view bytes);
Geometry parsePcd(std::string_view bytes);
Geometry parseTextCloud(std::string_view bytes);

}  // namespace pcl_copydetect

/// The entry point of a reader module. Readers that stand on large libraries are modules, loaded on first use, so
/// that no other command pays for their start-up.
extern "C" void pclCopydetectReadModule(const std::filesystem::path& file, std::string_view bytes,
                                        pcl_copydetect::Geometry& geometry);
