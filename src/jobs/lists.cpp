#include "jobs/lists.h"

#include <fmt/format.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/io.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>
#include <iostream>

#include "base/input_limits.h"
#include "read/archives.h"
#include "read/columns.h"
#include "read/file_bytes.h"
#include "read/table.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxListBytes = 2ULL << 30U;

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

bool namesFile(std::string_view cell) {
  std::error_code ignored;
  return isGeometryFile(cell) || cell.contains('/') || fs::is_regular_file(cell, ignored);
}

bool isThere(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(containerOf(path), ignored);
}

/// Where each wanted column stands, given the headings and the first row. A file column that no heading names is the
/// first that is left.
std::vector<std::size_t> placesOf(const std::vector<std::string_view>& columns, const Cells& headings,
                                  const Cells& row) {
  std::vector<std::size_t> places(columns.size(), SIZE_MAX);
  for (std::size_t i = 0; i < headings.size(); ++i) {
    // In "upload model" the first word decides, and "model_id" is no file.
    const bool is_file = i < row.size() && (namesFile(row[i]) || row[i] == "-");
    for (const std::string& word : wordsOf(headings[i])) {
      const auto wanted =
          std::find_if(columns.begin(), columns.end(), [&](std::string_view words) { return isAmong(word, words); });
      const auto column = static_cast<std::size_t>(wanted - columns.begin());
      if (wanted == columns.end() || (column < 2 && !is_file && i < row.size() && !row[i].empty())) continue;
      if (places[column] != SIZE_MAX) {
        throw Error(fmt::format("the columns {} and {} could each be the {}", excerpt(headings[places[column]]),
                                excerpt(headings[i]), TextCursor(*wanted).word()));
      }
      places[column] = i;
      break;
    }
  }
  const bool any_named =
      std::count(places.begin(), places.end(), SIZE_MAX) < static_cast<std::ptrdiff_t>(places.size());
  for (std::size_t column = 0, next = 0; column < (any_named ? 2 : places.size()); ++column) {
    const auto is_other = [&](std::size_t i) {
      return std::count(places.begin(), places.end(), i) > 0 ||
             (column < 2 && !headings.empty() && i < row.size() && !namesFile(row[i]) && row[i] != "-");
    };
    while (places[column] == SIZE_MAX && is_other(next)) ++next;
    if (places[column] == SIZE_MAX) places[column] = next;
  }
  return places;
}

}  // namespace

std::string textOfList(const std::string& file) {
  return withName(file, [&] {
    constexpr std::size_t kChunk = 1U << 16U;
    std::ifstream stream;
    if (file != "-") stream.open(file, std::ios::binary);
    std::istream& input = file == "-" ? std::cin : stream;
    std::string bytes, storage;
    for (std::array<char, kChunk> chunk{}; input.read(chunk.data(), kChunk).gcount() > 0;) {
      bytes.append(chunk.data(), input.gcount());
      checkLimit(bytes.size(), kMaxListBytes, "bytes");
    }
    if (!input.eof()) throw Error(std::generic_category().message(errno));
    if (bytes.empty()) throw Error("is empty");
    return std::string(asUtf8(bytes, storage));
  });
}

std::vector<ListRow> readList(const std::string& file, const std::vector<std::string_view>& columns) {
  const std::string content = textOfList(file);
  std::string_view text = content;
  const char separator = separatorOf(text);
  std::vector<ListRow> rows;
  std::vector<std::size_t> places;
  Cells cells, headings;
  for (std::size_t number = 1; !text.empty(); ++number) {
    splitCells(takeLine(text), separator, cells);
    if (cells.empty() || cells[0].rfind("sep=", 0) == 0) continue;
    const bool names_files = std::any_of(cells.begin(), cells.end(), namesFile);
    if (rows.empty() && !names_files && cells.size() > 1) headings = cells;
    if (cells[0].rfind('#', 0) == 0 && !isThere(resolveListed(file, std::string(cells[0])))) continue;
    // Titles and headings come before the first file, and a Markdown fence may close the list.
    if (!names_files && ((rows.empty() && number <= 6) || cells[0] == "```")) continue;
    if (rows.empty()) places = withName(file, [&] { return placesOf(columns, headings, cells); });
    ListRow& row = rows.emplace_back(ListRow{fmt::format("{}, line {}", file, number), {}});
    for (const std::size_t i : places)
      row.cells.push_back(i < cells.size() ? boost::replace_all_copy(std::string(cells[i]), "\"\"", "\"") : "");
  }
  if (rows.empty()) throw Error(file + ": lists no files");
  return rows;
}

std::string resolveListed(const std::string& list, const std::string& path) {
  for (const std::string& spelling : {path, boost::replace_all_copy(path, "\\", "/")}) {
    for (const fs::path& place : {fs::path(spelling), fs::path(list).parent_path() / spelling}) {
      if (isThere(place)) return place.string();
    }
  }
  return path;
}

}  // namespace pcl_copydetect
