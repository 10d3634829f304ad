#pragma once

#include <functional>
#include <string_view>
#include <vector>

namespace pcl_copydetect {

/// Takes the first line off `text` and returns it without its line end.
std::string_view takeLine(std::string_view& text);

/// Cuts text into pieces of about a megabyte for threads to parse, each after a line that `may_end` accepts.
std::vector<std::string_view> piecesOf(std::string_view text, const std::function<bool(std::string_view)>& may_end);

/// The cells of a line, without blanks and quotes around them or empty ones at its end. A space as separator stands
/// for any run of blanks. A quoted cell may hold the separator; doubled quotes inside it are left doubled.
void splitCells(std::string_view line, char separator, std::vector<std::string_view>& cells);

}  // namespace pcl_copydetect
