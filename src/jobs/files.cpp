#include "jobs/files.h"

#include <fmt/format.h>
#include <pcl_copydetect/io.h>
#include <sys/stat.h>

#include <fstream>
#include <map>
#include <set>

#include "base/naming.h"
#include "read/archives.h"
#include "read/file_kinds.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

/// macOS leaves a small file of attributes beside every file on drives and in archives, under nearly the same name.
bool isAppleDouble(const fs::path& file) {
  std::array<char, 4> start{};
  return file.filename().string().rfind("._", 0) == 0 && std::ifstream(file).read(start.data(), start.size()) &&
         start == std::array<char, 4>{0, 5, 0x16, 7};
}

class Walk {
 public:
  Walk(const Complaint& complain, DepthImages depth_images) : complain_(complain), depth_images_(depth_images) {}

  void visitNamed(const std::string& path) try { visit(path, Located(path).file, true); } catch (const Error& error) {
    complain_(path + ": " + error.what());
  }

  std::vector<FoundFile> files;

 private:
  /// `place` is where `path` lies on disk, which differs inside an archive.
  void visit(const fs::path& path, const fs::path& place, bool named) {
    std::error_code error;
    const fs::file_status status = fs::status(place, error);
    if (fs::is_directory(status)) return visitFolder(path, place);
    const FileKind kind = kindOf(place);
    const bool is_wanted = kind != FileKind::kOther || (depth_images_ == DepthImages::kFind && isDepthImage(place));
    if (!named && (!is_wanted || isAppleDouble(place))) return;
    if (error) return complain_(fmt::format("{}: {}", path.string(), error.message()));
    if (kind == FileKind::kArchive) return visitArchive(path);
    const FoundFile file{path.string(), !named && kind == FileKind::kText};
    const auto [earlier, is_new] = places_.try_emplace(identityOf(path), files.size());
    if (is_new) {
      files.push_back(file);
    } else if (fs::is_symlink(files[earlier->second].path, error) && isGeometryFile(path) &&
               !fs::is_symlink(path, error)) {
      files[earlier->second] = file;
    }
  }

  void visitFolder(const fs::path& folder, const fs::path& place) {
    if (place == folder && !places_.try_emplace(identityOf(folder), 0).second) return;
    std::set<fs::path> names;
    std::error_code error;
    for (fs::directory_iterator entry(place, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      // In an upload, that name would be a hiding place.
      if (entry->path().filename() != ".git" || place != folder) names.insert(entry->path().filename());
    }
    if (error) complain_(fmt::format("{}: {}", folder.string(), error.message()));
    for (const fs::path& name : names) visit(folder / name, place / name, false);
  }

  void visitArchive(const fs::path& path) try {
    if (!places_.try_emplace(identityOf(path), 0).second) return;
    const std::shared_ptr<const UnpackedArchive> archive = unpacked(path);
    for (const auto& [member, cause] : archive->failures)
      complain_(fmt::format("{}: {}", (member.empty() ? path : path / member).string(), cause));
    visitFolder(path, archive->folder);
  } catch (const Error& error) {
    complain_(fmt::format("{}: {}", path.string(), error.what()));
  }

  const Complaint& complain_;
  DepthImages depth_images_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> places_;
};

}  // namespace

std::vector<FoundFile> findFiles(const std::vector<std::string>& paths, const Complaint& complain,
                                 DepthImages depth_images) {
  Walk walk(complain, depth_images);
  for (const std::string& path : paths) walk.visitNamed(path);
  return std::move(walk.files);
}

std::pair<std::uint64_t, std::uint64_t> identityOf(const std::string& file) {
  struct stat facts{};
  if (stat(file.c_str(), &facts) == 0) return {facts.st_dev, facts.st_ino};
  std::error_code ignored;
  return {UINT64_MAX, checksumOf(fs::weakly_canonical(fs::absolute(file), ignored).string())};
}

std::unique_ptr<Assembly> readShape(const std::string& file) {
  Geometry geometry = readGeometry(file);
  return withName(file, [&] { return std::make_unique<Assembly>(std::move(geometry)); });
}

}  // namespace pcl_copydetect
