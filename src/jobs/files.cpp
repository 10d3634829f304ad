#include "jobs/files.h"

#include <fmt/format.h>
#include <pcl_copydetect/io.h>
#include <sys/stat.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <set>

#include "base/naming.h"
#include "read/file_bytes.h"
#include "read/table.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

class Walk {
 public:
  explicit Walk(const Complaint& complain) : complain_(complain) {}

  void visit(const fs::path& path, bool named) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (fs::is_directory(status)) return visitFolder(path);
    if (!named && !isGeometryFile(path)) return;
    if (error) return complain_(fmt::format("{}: {}", path.string(), error.message()));
    const std::string extension = extensionOf(path);
    const FoundFile file{path.string(), !named && (extension == "txt" || extension == "csv" || extension == "tsv")};
    const auto [earlier, is_new] = places_.try_emplace(identityOf(path), files.size());
    if (is_new) {
      files.push_back(file);
    } else if (fs::is_symlink(files[earlier->second].path, error) && isGeometryFile(path) &&
               !fs::is_symlink(path, error)) {
      files[earlier->second] = file;
    }
  }

  std::vector<FoundFile> files;

 private:
  void visitFolder(const fs::path& folder) {
    if (!places_.try_emplace(identityOf(folder), 0).second) return;
    std::set<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      // macOS leaves a twin of every file, without its content, on drives and in archives.
      const std::string name = entry->path().filename().string();
      if (name.rfind("._", 0) != 0 && name != ".git") entries.insert(entry->path());
    }
    if (error) complain_(fmt::format("{}: {}", folder.string(), error.message()));
    for (const fs::path& entry : entries) visit(entry, false);
  }

  const Complaint& complain_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> places_;
};

char separatorOf(std::string_view text) {
  if (text.find('\t') != std::string_view::npos) return '\t';
  const auto on_every_line = [&](char separator) {
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = takeLine(rest);
      if (!line.empty() && line.front() != '#' && line.find(separator) == std::string_view::npos) return false;
    }
    return true;
  };
  return on_every_line(';') ? ';' : text.find(',') != std::string_view::npos ? ',' : '\t';
}

}  // namespace

std::vector<FoundFile> findFiles(const std::vector<std::string>& paths, const Complaint& complain) {
  Walk walk(complain);
  for (const std::string& path : paths) walk.visit(path, true);
  return std::move(walk.files);
}

std::pair<std::uint64_t, std::uint64_t> identityOf(const std::string& file) {
  struct stat facts {};
  if (stat(file.c_str(), &facts) != 0) return {UINT64_MAX, std::hash<std::string>()(file)};
  return {facts.st_dev, facts.st_ino};
}

std::unique_ptr<Described> readShape(const std::string& file) {
  const Geometry geometry = readGeometry(file);
  return withName(file, [&] { return std::make_unique<Described>(geometry); });
}

std::vector<ListRow> readList(const std::string& file) {
  const FileBytes bytes = withName(file, [&] { return FileBytes(file); });
  std::string storage;
  std::string_view text = withName(file, [&] { return asUtf8(bytes.view(), storage); });
  const char separator = separatorOf(text);
  std::vector<ListRow> rows;
  std::vector<std::string_view> cells;
  for (std::size_t number = 1; !text.empty(); ++number) {
    splitCells(takeLine(text), separator, cells);
    if (cells.empty() || cells[0].rfind("sep=", 0) == 0) continue;
    const bool names_files = std::any_of(cells.begin(), cells.end(), [](std::string_view cell) {
      return isGeometryFile(cell) || cell.find('/') != std::string_view::npos;
    });
    std::error_code ignored;
    if (cells[0].rfind('#', 0) == 0 && !fs::exists(resolveListed(file, std::string(cells[0])), ignored)) continue;
    // Titles and headings come before the first file, and a Markdown fence may close the list.
    if (!names_files && ((rows.empty() && number <= 6) || cells[0] == "```")) continue;
    ListRow& row = rows.emplace_back(ListRow{fmt::format("{}, line {}", file, number), {}});
    for (const std::string_view cell : cells)
      row.cells.push_back(boost::replace_all_copy(std::string(cell), "\"\"", "\""));
  }
  if (rows.empty()) throw Error(file + ": lists no files");
  return rows;
}

std::string resolveListed(const std::string& list, const std::string& path) {
  std::error_code ignored;
  const fs::path beside = fs::path(list).parent_path() / path;
  return !fs::exists(path, ignored) && fs::exists(beside, ignored) ? beside.string() : path;
}

}  // namespace pcl_copydetect
