#pragma once

#include <pcl_copydetect/io.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

// Finding and naming files. In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Told of each input that cannot be used, from one thread at a time. The job goes on.
using Complaint = std::function<void(const std::string& message)>;

struct FoundFile {
  std::string path;
  /// A text file met in a folder, which may well be a licence or a note. It is no fault if it holds no geometry.
  bool doubtful = false;
  /// The extension to read it by, such as "stl", if its own names no format.
  std::string format{};
  /// From listInputs: why it cannot be used.
  std::string failure{};
};

/// Whether a folder's 16-bit PNGs count. Beside models they are previews or height maps.
enum class DepthImages { kPassOver, kFind };

struct FindOptions {
  DepthImages depth_images = DepthImages::kPassOver;
  /// The format of named files whose extension names none, and of files in folders that have no extension.
  std::string format{};
};

/// The named files, and all that looks like geometry in the named folders and archives, in order of name. A file that
/// several paths or links lead to is listed once, by a path that is no link if there is one. What cannot be found,
/// listed or unpacked stands in its place, with a `failure`. Throws Error if the `format` is not read.
std::vector<FoundFile> listInputs(const std::vector<std::string>& paths, const FindOptions& options = {});

/// The same, with the failures told to `complain` and left out.
std::vector<FoundFile> findFiles(const std::vector<std::string>& paths, const Complaint& complain,
                                 const FindOptions& options = {});

/// As readGeometry. It throws the file's `failure`, if it has one.
Geometry readFound(const FoundFile& file, const DepthOptions& depth = {});

/// A file's name in a catalogue, unless it is given an id: its absolute path, through its folder's links but not its
/// own.
std::string modelNameOf(const std::string& file);

/// The file on disk that holds `path`: itself, or the archive that it is a member of.
std::filesystem::path containerOf(const std::filesystem::path& path);

/// The extension in lower case, without its dot.
std::string extensionOf(const std::filesystem::path& file);

/// Writes beside `file` and renames, so that a failure leaves what was there. A file that is replaced keeps its mode.
/// Throws Error, naming the file.
void replaceFile(const std::filesystem::path& file, std::string_view bytes);

}  // namespace pcl_copydetect
