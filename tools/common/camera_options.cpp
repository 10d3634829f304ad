#include "common/camera_options.h"

#include <algorithm>
#include <cmath>
#include <sstream>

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
    std::string spaced = intrinsics_;
    std::ranges::replace(spaced, ',', ' ');
    std::istringstream numbers(spaced);
    Intrinsics& camera = options.intrinsics.emplace();
    std::string rest;
    require(numbers >> camera.fx >> camera.fy >> camera.cx >> camera.cy && !(numbers >> rest) && camera.fx > 0 &&
                camera.fy > 0,
            "--intrinsics takes FX,FY,CX,CY, with positive focal lengths");
  }
  return options;
}

}  // namespace pcl_copydetect::tools
