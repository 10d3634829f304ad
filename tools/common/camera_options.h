#pragma once

#include <pcl_copydetect/io.h>

#include "common/command_line.h"

namespace pcl_copydetect::tools {

/// The options that say which camera took a depth image.
class CameraOptions {
 public:
  explicit CameraOptions(CommandLine& line);

  /// After the line has been parsed. Throws UsageError.
  DepthOptions chosen() const;

 private:
  const CommandLine& line_;
  std::string file_, intrinsics_;
  double depth_scale_ = 1;
};

}  // namespace pcl_copydetect::tools
