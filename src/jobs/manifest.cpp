#include <fmt/format.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/indexing.h>

#include <boost/algorithm/string.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <set>

#include "jobs/lists.h"
#include "read/table.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

using Row = std::vector<std::string>;

/// Takes a row off the text. A quoted cell may go on over several lines.
Row takeRow(std::string_view& text, char separator, std::size_t& line) {
  const char* start = text.data();
  std::vector<std::string_view> cells;
  const auto is_open = [&](std::string_view row) {
    if (cells.empty()) return false;
    const char* last = cells.back().data();
    const bool was_unquoted = last > row.data() && last[-1] == '"';
    return (was_unquoted || cells.back().starts_with('"')) && std::ranges::count(cells.back(), '"') % 2 == 1;
  };
  const std::size_t first = line + 1;
  for (std::string_view row; row.data() == nullptr || is_open(row); ++line) {
    if (text.empty()) throw Error(fmt::format("line {}: a quote is not closed", first));
    const std::string_view next = takeLine(text);
    row = {start, next.data() + next.size()};
    splitCells(row, separator, cells);
  }
  Row row;
  for (const std::string_view cell : cells) row.push_back(boost::replace_all_copy(std::string(cell), "\"\"", "\""));
  return row;
}

bool isUtf8(const std::string& text) {
  return boost::locale::conv::utf_to_utf<char>(text) == text;  // which skips what is not
}

std::size_t columnOf(const Row& headings, std::string_view name) {
  return std::ranges::find_if(headings, [&](const std::string& own) { return boost::iequals(own, name); }) -
         headings.begin();
}

class Manifest {
 public:
  Manifest(const std::string& file, const FindOptions& options)
      : file_(file), content_(textOfList(file)), options_(options) {}

  std::vector<ModelFile> read(const Complaint& complain) try {
    readHeadings();
    while (!text_.empty()) {
      const std::string place = fmt::format("{}, line {}", file_, line_ + 1);
      Row row = takeRow(text_, separator_, line_);
      if (!row.empty()) add(std::move(row), [&](const std::string& cause) { complain(place + ": " + cause); });
    }
    return std::move(models_);
  } catch (const Error& error) {
    throw Error(file_ + ": " + error.what());
  }

 private:
  /// They are the first line that has a `file` column with any separator; a title may come before.
  void readHeadings() {
    constexpr std::size_t kWithin = 10;
    for (; !text_.empty() && line_ < kWithin; ++line_) {
      const std::string_view line = takeLine(text_);
      for (const char separator : {'\t', ';', ','}) {
        std::vector<std::string_view> cells;
        splitCells(line, separator, cells);
        headings_.assign(cells.begin(), cells.end());
        if (columnOf(headings_, "file") == headings_.size()) continue;
        std::set<std::string> seen;
        for (const std::string& heading : headings_) {
          if (!heading.empty() && !seen.insert(boost::to_lower_copy(heading)).second)
            throw Error("has two columns named " + excerpt(heading));
        }
        separator_ = separator;
        ++line_;
        return;
      }
    }
    throw Error("has no column named `file`; its first line must name the columns");
  }

  void add(Row row, const Complaint& refuse) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (!row[i].empty() && (i >= headings_.size() || headings_[i].empty()))
        return refuse(fmt::format(
            "{} is in a column without a heading; name the column, or quote a cell that holds the separator",
            excerpt(row[i])));
    }
    row.resize(headings_.size() + 1);
    const std::size_t file_column = columnOf(headings_, "file"), id_column = columnOf(headings_, "id");
    const std::string& id = row[id_column];
    if (row[file_column].empty()) return refuse("names no file");
    if (id.starts_with('/')) return refuse("an id cannot start with a slash, as paths do");
    for (std::size_t i = 0; i < headings_.size(); ++i) {
      // A file's name may be any bytes.
      if (i != file_column && !(isUtf8(headings_[i]) && isUtf8(row[i])))
        throw Error(fmt::format("line {}: is not in UTF-8; save the list as \"CSV UTF-8\"", line_));
    }
    Tags tags;
    for (std::size_t i = 0; i < headings_.size(); ++i) {
      if (i != file_column && i != id_column && !headings_[i].empty()) tags[headings_[i]] = row[i];
    }
    const std::string path = resolveListed(file_, row[file_column]);
    const std::vector<FoundFile> files = listInputs({path}, options_);
    if (files.empty()) refuse(path + ": holds no 3D files");
    for (const FoundFile& file : files) {
      const std::string member =
          file.path == path ? "" : "/" + std::filesystem::path(file.path).lexically_relative(path).string();
      if (!file.failure.empty()) {
        refuse(file.failure);
        continue;
      }
      const ModelFile model{file, id.empty() ? "" : id + member, tags};
      const auto [earlier, is_new] =
          places_.try_emplace(id.empty() ? modelNameOf(file.path) : model.id, models_.size());
      if (is_new) {
        models_.push_back(model);
      } else if (const ModelFile& first = models_[earlier->second];
                 first.tags != tags || modelNameOf(first.file.path) != modelNameOf(file.path)) {
        refuse(fmt::format("{} is listed already, with another file or other tags", earlier->first));
      }
    }
  }

  const std::string& file_;
  const std::string content_;
  const FindOptions& options_;
  std::string_view text_ = content_;
  std::size_t line_ = 0;
  char separator_ = ',';
  Row headings_;
  std::vector<ModelFile> models_;
  std::map<std::string, std::size_t> places_;
};

}  // namespace

std::vector<ModelFile> readManifest(const std::string& manifest, const Complaint& complain,
                                    const FindOptions& options) {
  return Manifest(manifest, options).read(complain);
}

}  // namespace pcl_copydetect
