#include "jobs/stamps.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <pcl_copydetect/error.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <sstream>

#include "read/archives.h"
#include "read/file_bytes.h"

namespace pcl_copydetect {

namespace fs = std::filesystem;

std::string stampWith(const std::string& own_stamp, const std::filesystem::path& file,
                      const std::vector<std::string>& companions) {
  std::string stamp = own_stamp + '\0';
  for (const std::string& name : companions)
    stamp += name + '\0' + stampOf(containerOf(file.parent_path() / name)) + '\0';
  return stamp;
}

bool isUpToDate(const std::string& file, const std::string& stamp) {
  std::vector<std::string> companions;
  std::istringstream parts(stamp);
  for (std::string part; std::getline(parts, part, '\0') && std::getline(parts, part, '\0');)
    companions.push_back(part);
  return stamp == stampWith(stampOf(containerOf(file)), file, companions);
}

bool isMissing(const std::string& file) try {
  const Located located(file);
  std::error_code ignored;
  return fs::symlink_status(located.file, ignored).type() == fs::file_type::not_found &&
         (!located.archive || located.archive->failures.empty());
} catch (const Error&) {
  return false;
}

fs::path nearestFolderOf(const fs::path& path) {
  fs::path folder = path.parent_path();
  for (std::error_code ignored; folder.has_relative_path() && !fs::is_directory(folder, ignored);)
    folder = folder.parent_path();
  return folder;
}

std::string volumeOf(fs::path folder) {
  const auto is_mount_point = [&] {
    struct statx facts{};
    return statx(AT_FDCWD, folder.c_str(), 0, 0, &facts) == 0 && (facts.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
  };
  while (folder.has_relative_path() && !is_mount_point()) folder = folder.parent_path();
  struct statvfs facts{};
  statvfs(folder.c_str(), &facts);
  return fmt::format("{:x} {}", facts.f_fsid, folder.string());
}

}  // namespace pcl_copydetect
