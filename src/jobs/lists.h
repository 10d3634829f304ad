#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pcl_copydetect {

/// What a column's heading may say: words with a blank before and after each.
constexpr std::string_view kModelHeadings = " model models original originals source reference protected truth ",
                           kQueryHeadings = " query queries upload uploads copy copies suspect candidate scan ";

struct ListRow {
  std::string place;  ///< the list and the line, for messages
  /// One for each column that was asked for; empty where the row has none.
  std::vector<std::string> cells;
};

/// The content of a file or a pipe, or for "-" of standard input, as UTF-8.
std::string textOfList(const std::string& file);

/// The rows of a list whose first two columns name files, as an editor or a spreadsheet saves it: in UTF-8 or UTF-16,
/// with tabs, commas or semicolons. Its headings say which column is which; without them they come in this order.
std::vector<ListRow> readList(const std::string& file, const std::vector<std::string_view>& columns);

/// A relative path in a list starts from the current folder or, if nothing is there, from the list's. Backslashes
/// may stand for slashes.
std::string resolveListed(const std::string& list, const std::string& path);

}  // namespace pcl_copydetect
