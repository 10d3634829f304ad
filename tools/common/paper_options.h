#pragma once

#include <pcl_copydetect/files.h>
#include <pcl_copydetect/paper.h>

#include "common/command_line.h"

namespace pcl_copydetect::tools {

/// The options of compare that concern the paper's method and measures.
class PaperChoice {
 public:
  explicit PaperChoice(CommandLine& line);
  void check(const CommandLine& line);

  CompareMethod method() const { return method_; }
  const PaperOptions& options() const { return options_; }

  std::string summaryOf(const Comparison& result) const;
  std::vector<std::string> columns() const;
  static std::vector<std::string> cellsOf(const Comparison& result);

  /// Saves the pictures of P, if they were asked for.
  void draw(const FoundFile& model, const FoundFile& query, const Comparison& result) const;

 private:
  std::string method_name_ = "default", downsampling_ = "none", prefix_;
  bool measures_ = false;
  int segment_ = 3000;
  CompareMethod method_ = CompareMethod::kDefault;
  PaperOptions options_;
};

std::string describe(const PaperMeasures& measures);

}  // namespace pcl_copydetect::tools
