#pragma once

#include "common/command_line.h"
#include "report/report.h"

namespace pcl_copydetect::tools {

/// The --report option.
class Reporting {
 public:
  explicit Reporting(CommandLine& line);

  /// Refuses a name that cannot be written before the job is done, and not after.
  void check() const;
  bool wanted() const { return !file_.empty(); }

  void add(ReportItem item);
  void write(const std::string& title) const;

  static ReportSide file(const std::string& path);

 private:
  std::string file_;
  std::vector<ReportItem> items_;
};

}  // namespace pcl_copydetect::tools
