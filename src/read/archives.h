#pragma once

#include <pcl_copydetect/files.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

// Archives as folders: "upload.zip/parts/a.stl" names a member.
namespace pcl_copydetect {

/// It is deleted, with all in it, when this is.
struct TemporaryFolder {
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::filesystem::path folder;
};

/// An archive's files. An archive inside it has become a folder of its name.
struct UnpackedArchive : TemporaryFolder {
  /// Members that could not be unpacked, each with its cause.
  std::vector<std::pair<std::string, std::string>> failures;
  std::uint64_t bytes = 0, members = 0;
};

/// The archives that were used last stay unpacked. Throws Error with the cause alone.
std::shared_ptr<const UnpackedArchive> unpacked(const std::filesystem::path& archive);

/// Where a file or a member can be read, for as long as this lasts.
struct Located {
  explicit Located(const std::filesystem::path& path);

  std::filesystem::path file;
  std::shared_ptr<const UnpackedArchive> archive;
};

}  // namespace pcl_copydetect

/// In the module that links libarchive.
extern "C" void pclCopydetectUnpack(const std::filesystem::path& archive, pcl_copydetect::UnpackedArchive& into);
