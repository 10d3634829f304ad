#pragma once

#include <pcl_copydetect/files.h>

#include "common/output_file.h"
#include "report/report.h"

namespace pcl_copydetect::tools {

/// The options --report and --aligned.
class Reporting {
 public:
  Reporting(CommandLine& line, bool with_aligned);

  /// Refuses what cannot be written before the job is done, and not after.
  void check(const Arguments& inputs, std::size_t queries) const;
  bool wanted() const { return !file_.empty() || !aligned_.empty(); }

  void add(ReportItem item);
  void write(const std::string& title) const;

  /// For a command whose result is no list of findings. The page is made only if it is wanted.
  void writePage(const std::function<std::string()>& page) const;
  bool wantsAligned() const { return !aligned_.empty(); }
  void writeAligned(const Geometry& aligned, const std::vector<PointField>& fields) const;

  static ReportShape file(const FoundFile& file, const DepthOptions& depth = {});

 private:
  void saveAligned() const;

  std::string file_, aligned_;
  std::optional<OutputFile> aligned_file_;
  std::vector<ReportItem> items_;
};

}  // namespace pcl_copydetect::tools
