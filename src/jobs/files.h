#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "describe/assembly.h"

namespace pcl_copydetect {

/// Told of each input that cannot be used, from one thread at a time. The job goes on.
using Complaint = std::function<void(const std::string& message)>;

struct FoundFile {
  std::string path;
  /// A text file met in a folder, which may well be a licence or a note. It is no fault if it holds no geometry.
  bool doubtful = false;
};

/// Whether a folder's 16-bit PNGs count. Beside models they are previews or height maps.
enum class DepthImages : std::uint8_t { kPassOver, kFind };

/// The named files, and all that looks like geometry in the named folders and archives, in order of name. A file that
/// several paths or links lead to is listed once, by a path that is no link if there is one.
std::vector<FoundFile> findFiles(const std::vector<std::string>& paths, const Complaint& complain,
                                 DepthImages depth_images = DepthImages::kPassOver);

/// What tells one file from another, whatever path leads to it.
std::pair<std::uint64_t, std::uint64_t> identityOf(const std::string& file);

/// Throws Error, naming the file.
std::unique_ptr<Assembly> readShape(const std::string& file);

}  // namespace pcl_copydetect
