// Point clouds as tables of text: XYZ, CSV, TXT, ASC and PTS.
#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <set>

#include "base/input_limits.h"
#include "base/parallel.h"
#include "read/formats.h"
#include "read/table.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

using Cells = std::vector<std::string_view>;
using Columns = std::array<std::size_t, 3>;

struct Dialect {
  char separator = ' ';
  Columns columns{0, 1, 2};
  std::string_view header;  ///< the line that names the columns, if any
  std::string_view body;
};

bool parseCell(std::string_view cell, char separator, double& value) {
  return parseNumber(cell, value) || (separator != ',' && parseNumber(cell, value, ','));
}

bool isComment(std::string_view line) {
  TextCursor cursor(line);
  return cursor.atLineEnd() || cursor.rest().substr(0, 2) == "//";
}

/// "//X", "X (m)", "Points:0" and "Easting" all name the first axis.
std::optional<std::size_t> axisNamed(std::string_view cell) {
  static const std::array<std::set<std::string>, 3> names = {
      std::set<std::string>{"x", "e", "east", "easting", "px", "posx", "positionx", "pointx", "xcoord", "points0"},
      std::set<std::string>{"y", "n", "north", "northing", "py", "posy", "positiony", "pointy", "ycoord", "points1"},
      std::set<std::string>{"z", "h", "height", "elevation", "pz", "posz", "positionz", "pointz", "zcoord", "points2"}};
  std::string name = boost::algorithm::to_lower_copy(std::string(cell.substr(0, cell.find_first_of("(["))));
  for (const std::string_view unit : {"_m", "_mm", "_cm"}) {
    if (name.size() == unit.size() + 1 && name.substr(1) == unit) name.resize(1);
  }
  name.erase(std::remove_if(name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }),
             name.end());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (names[axis].count(name) > 0) return axis;
  }
  return std::nullopt;
}

std::optional<Columns> columnsNamed(std::string_view line, char separator) {
  Cells cells;
  splitCells(line.substr(std::min(line.size(), line.find_first_not_of("#/ "))), separator, cells);
  if (separator == ' ') {  // a unit after a blank is no column
    const auto is_unit = [](std::string_view cell) { return cell.find_first_of("([") == 0; };
    cells.erase(std::remove_if(cells.begin(), cells.end(), is_unit), cells.end());
  }
  std::array<std::optional<std::size_t>, 3> found;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::optional<std::size_t> axis = axisNamed(cells[i]);
    const bool is_plain = cells[i].size() == 1 && cells[i].find_first_of("xyzXYZ") == 0;
    if (axis && (!found[*axis] || is_plain)) found[*axis] = i;
  }
  if (!found[0] || !found[1] || !found[2]) return std::nullopt;
  return Columns{*found[0], *found[1], *found[2]};
}

/// The first separator that cuts the line into three or more numbers. "1,5 2,5 3,5" has decimal commas.
std::optional<char> separatorOfRow(std::string_view line, bool may_hold_words) {
  Cells cells;
  for (const char separator : {'\t', ';', '|', ' ', ','}) {
    splitCells(line, separator, cells);
    const auto numbers = std::count_if(cells.begin(), cells.end(), [&](std::string_view cell) {
      double value = 0;
      return parseCell(cell, separator, value) && cell.back() != ',';
    });
    const auto filled = std::count_if(cells.begin(), cells.end(), [](std::string_view cell) { return !cell.empty(); });
    if (numbers >= 3 && (may_hold_words || numbers + 1 >= filled)) return separator;
  }
  return std::nullopt;
}

/// Without names, the coordinates are the first three numbers of a row, after a column that only counts the rows.
Columns unnamedColumns(const Dialect& dialect) {
  std::string_view rows = dialect.body;
  Cells cells;
  splitCells(takeLine(rows), dialect.separator, cells);
  std::size_t first = 0;
  double previous = 0;
  while (!parseCell(cells[first], dialect.separator, previous)) ++first;
  const auto is_whole = [&] { return cells[first].find_first_not_of("0123456789") == std::string_view::npos; };
  bool counts_rows = cells.size() > first + 3 && is_whole();
  for (int row = 0; row < 200 && counts_rows && !rows.empty(); ++row) {
    splitCells(takeLine(rows), dialect.separator, cells);
    if (cells.size() <= first) continue;
    double value = 0;
    counts_rows = is_whole() && parseNumber(cells[first], value) && value == ++previous;
  }
  if (counts_rows) ++first;
  return {first, first + 1, first + 2};
}

Dialect findDialect(std::string_view text) {
  constexpr int kMaxTitleLines = 1000;
  Dialect dialect;
  std::string_view rest = text, header;
  for (int i = 0; i < kMaxTitleLines && !rest.empty(); ++i) {
    dialect.body = rest;
    const std::string_view line = takeLine(rest);
    const std::optional<char> separator = isComment(line) ? std::nullopt : separatorOfRow(line, !header.empty());
    if (separator) {
      dialect.separator = *separator;
      std::optional<Columns> named = columnsNamed(header, *separator);
      if (!named) named = columnsNamed(header, ' ');
      dialect.header = header;
      dialect.columns = named ? *named : unnamedColumns(dialect);
      return dialect;
    }
    for (const char candidate : {'\t', ';', '|', ',', ' '}) {
      if (columnsNamed(line, candidate)) header = line;
    }
  }
  throw Error("is not a point cloud: no line holds three numbers; it begins " + excerpt(text));
}

struct Rows {
  std::vector<Eigen::Vector3d> points;
  std::uint64_t announced = 0;  ///< the sum of the count lines of a PTS file
};

Rows parseRows(std::string_view rows, const Dialect& dialect, std::string_view text) {
  Rows parsed;
  Cells cells;
  const auto [first, last] = std::minmax({dialect.columns[0], dialect.columns[1], dialect.columns[2]});
  while (!rows.empty()) {
    const std::string_view line = takeLine(rows);
    splitCells(line, dialect.separator, cells);
    Eigen::Vector3d point = Eigen::Vector3d::Constant(NAN);
    const auto parse_axis = [&](int axis) {
      const std::string_view cell = cells[dialect.columns[axis]];
      return parseCell(cell, dialect.separator, point[axis]) || cell.empty() || cell == "NA" || cell == "#N/A";
    };
    if (cells.size() > last && parse_axis(0) && parse_axis(1) && parse_axis(2)) {
      parsed.points.push_back(point);
    } else if (double count = 0; cells.size() == 1 && parseNumber(cells[0], count) && count >= 0 && count < 1e15 &&
                                 count == std::floor(count) && !rows.empty()) {
      parsed.announced += static_cast<std::uint64_t>(count);
    } else if (!cells.empty() && !isComment(line) && line != dialect.header) {
      TextCursor(text, line)
          .fail(
              fmt::format("expected coordinates in columns {} to {} but found {}", first + 1, last + 1, excerpt(line)));
    }
  }
  return parsed;
}

/// The count that stands alone on the line before the first row, as in PTS.
std::optional<std::uint64_t> leadingCount(std::string_view text, const Dialect& dialect) {
  TextCursor cursor(text.substr(0, dialect.body.data() - text.data()));
  cursor.seekWord();
  const std::string_view word = cursor.word();
  if (word.empty() || word.size() > 15 || word.find_first_not_of("0123456789") != std::string_view::npos ||
      cursor.seekWord()) {
    return std::nullopt;
  }
  return TextCursor(word).count();
}

}  // namespace

Geometry parseTextCloud(std::string_view bytes) {
  std::string storage;
  const std::string_view text = asUtf8(bytes, storage);
  const Dialect dialect = findDialect(text);
  // A line of one number may announce a count only if rows follow it in its piece.
  const std::vector<std::string_view> pieces = piecesOf(dialect.body, [](std::string_view line) {
    TextCursor cursor(line);
    double count = 0;
    return !parseNumber(cursor.word(), count) || !cursor.atLineEnd();
  });
  std::vector<Rows> parsed(pieces.size());
  parallelFor(pieces.size(), [&](std::size_t i) { parsed[i] = parseRows(pieces[i], dialect, text); });

  std::uint64_t found = 0, announced = leadingCount(text, dialect).value_or(0);
  for (const Rows& rows : parsed) {
    found += rows.points.size();
    announced += rows.announced;
  }
  if (found < announced)
    throw Error(fmt::format("is truncated: it announces {} points and holds {}", announced, found));
  Geometry cloud;
  cloud.points.reserve(found);
  for (Rows& rows : parsed) {
    cloud.points.insert(cloud.points.end(), rows.points.begin(), rows.points.end());
    rows = {};
  }
  return cloud;
}

}  // namespace pcl_copydetect
