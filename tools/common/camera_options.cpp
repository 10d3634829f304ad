#include "common/camera_options.h"

#include "read/text.h"

namespace pcl_copydetect::tools {

CameraOptions::CameraOptions(CommandLine& line) : line_(line) {
  line.option("camera", "FILE", file_, "for depth PNGs, read in metres: a BOP camera.json or scene_camera.json");
  line.option("intrinsics", "FX,FY,CX,CY", intrinsics_, "or their focal lengths and principal point, in pixels");
  line.option("depth-scale", "MM", depth_scale_,
              "millimetres for each step of depth (default: the camera file's, or 1)");
}

DepthOptions CameraOptions::chosen() const {
  require(!line_.given("camera") || !line_.given("intrinsics"), "give --camera or --intrinsics, not both");
  require(depth_scale_ > 0 && std::isfinite(depth_scale_), "--depth-scale must be positive");
  DepthOptions options;
  options.camera_file = file_;
  if (line_.given("depth-scale")) options.depth_scale = depth_scale_;
  if (line_.given("intrinsics")) {
    const std::vector<double> numbers = numbersIn(intrinsics_);
    require(numbers.size() == 4 && numbers[0] > 0 && numbers[1] > 0,
            "--intrinsics takes FX,FY,CX,CY, with positive focal lengths");
    options.intrinsics = {.fx = numbers[0], .fy = numbers[1], .cx = numbers[2], .cy = numbers[3]};
  }
  return options;
}

}  // namespace pcl_copydetect::tools
