#pragma once

#include <pcl_copydetect/compare.h>
#include <pcl_copydetect/json.h>

#include "common/command_line.h"

namespace pcl_copydetect::tools {

/// The options that compare, search and dedup share, and the writing of their matches.
class Results {
 public:
  explicit Results(CommandLine& line);

  /// Call it once the command line is parsed.
  void begin(const std::vector<std::string>& first_columns = {}, const std::vector<std::string>& last_columns = {});

  bool json() const { return json_; }
  bool csv() const { return csv_; }
  void printRow(std::vector<std::string> first_cells, const std::string& model, const std::string& query,
                const Match* match, const std::vector<std::string>& last_cells = {}) const;

  /// Notes a match for the exit status.
  void note(const Match& match) { flagged_ |= match.flagged(); }
  int finish() const { return fail_on_copy_ && flagged_ ? kCopyFound : kDone; }

 private:
  bool json_ = false, csv_ = false, fail_on_copy_ = false, flagged_ = false;
};

}  // namespace pcl_copydetect::tools
