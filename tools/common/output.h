#pragma once

#include <pcl_copydetect/progress.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace pcl_copydetect::tools {

/// Writes a line of results to standard output as it is.
void print(std::string_view line);

/// Writes a line of readable results. Control characters, as a file name may hold, are shown as \x1B.
void show(std::string_view line);

/// Writes a message to standard error, in the same way.
void tell(std::string_view message);

/// Writes one CSV row. A text cell that a spreadsheet would take for a formula gets a leading apostrophe.
void printCsv(const std::vector<std::string>& cells);

/// "licence=CC0; owner=ada"
std::string inWords(const std::map<std::string, std::string>& tags);

/// Shows how far a job has come on standard error: in place on a terminal, and otherwise every few seconds.
Progress showProgress(std::string doing);

}  // namespace pcl_copydetect::tools
