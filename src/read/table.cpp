#include "read/table.h"

#include "read/text.h"

namespace pcl_copydetect {

std::string_view takeLine(std::string_view& text) {
  TextCursor cursor(text);
  cursor.skipLine();
  std::string_view line = text.substr(0, text.size() - cursor.rest().size());
  text = cursor.rest();
  while (!line.empty() && isLineEnd(line.back())) line.remove_suffix(1);
  return line;
}

std::vector<std::string_view> piecesOf(std::string_view text, const std::function<bool(std::string_view)>& may_end) {
  constexpr std::size_t kPieceBytes = 1U << 20U;
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    std::string_view rest = text.substr(std::min(kPieceBytes, text.size()));
    takeLine(rest);  // the end of a line
    for (bool ended = false; !ended && !rest.empty();) ended = may_end(takeLine(rest));
    pieces.push_back(text.substr(0, text.size() - rest.size()));
    text = rest;
  }
  return pieces;
}

void splitCells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  const auto separates = [&](char c) { return c == separator || (separator == ' ' && c == '\t'); };
  cells.clear();
  for (std::size_t at = 0; at < line.size(); ++at) {
    while (at < line.size() && isBlank(line[at]) && (separator == ' ' || line[at] != separator)) ++at;
    const std::size_t first = at;
    for (bool quoted = false; at < line.size() && (quoted || !separates(line[at])); ++at) {
      if (line[at] == '"' && line[first] == '"') quoted = !quoted;
    }
    std::string_view cell = line.substr(first, at - first);
    while (!cell.empty() && isBlank(cell.back())) cell.remove_suffix(1);
    if (cell.size() >= 2 && cell.front() == '"' && cell.back() == '"') cell = cell.substr(1, cell.size() - 2);
    cells.push_back(cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
}

}  // namespace pcl_copydetect
