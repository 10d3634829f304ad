#pragma once

#include <filesystem>
#include <string>

// The files that a model names, such as its materials and textures.
namespace pcl_copydetect {

/// Two files of identical bytes get the same digest only if all that they refer to is identical too. Where that cannot
/// be made sure of, they get it only in the same folder. Throws Error.
std::string digestOfReferences(const std::filesystem::path& file, const std::string& format = "");

bool isStepFile(const std::filesystem::path& file);

/// Whether a STEP file may take parts from other files, which then lie in its folder or below. Throws Error.
bool mayTakeParts(const std::filesystem::path& step_file);

}  // namespace pcl_copydetect
