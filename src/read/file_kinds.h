#pragma once

#include <pcl_copydetect/geometry.h>

#include <filesystem>
#include <string_view>

// What a file's name and first bytes say that it is.
namespace pcl_copydetect {

/// How one extension is read: by a parser, by a reader program, or not at all.
struct Format {
  Geometry (*parser)(std::string_view) = nullptr;
  const char* program = nullptr;
  /// What to do instead, if it is not read.
  const char* hint = nullptr;
  /// It gives points only together with a camera.
  bool is_depth_image = false;
};

bool hasKnownExtension(const std::filesystem::path& file);

/// The file's own or, if that is not known, `otherwise`.
std::string extensionToReadBy(const std::filesystem::path& file, const std::string& otherwise);

/// Throws Error, with a hint, unless that extension names a format that is read.
const Format& formatOf(const std::filesystem::path& file, const std::string& otherwise = "");

enum class FileKind {
  kOther,
  /// A TXT, CSV or TSV file that may well be a licence or a note.
  kText,
  /// Whether or not it can be read: nothing of this kind may be passed over in silence.
  kGeometry,
  kArchive,
};

FileKind kindOf(const std::filesystem::path& file);

/// Whether it is a PNG of one 16-bit channel. Its kind is kOther, like that of any picture.
bool isDepthImage(const std::filesystem::path& file);

}  // namespace pcl_copydetect
