#pragma once

#include <pcl_copydetect/io.h>

#include <functional>
#include <string_view>

namespace pcl_copydetect {

struct DepthCamera {
  Intrinsics intrinsics;
  /// Millimetres for each step of a pixel's value.
  double depth_scale = 1;
  /// The size of image that the intrinsics are for; 0 if that is not said.
  double width = 0, height = 0;
};

/// Whether a file starts as a PNG of one 16-bit channel does.
bool startsLikeDepthPng(std::string_view start);

/// The measured pixels as points in the camera's optical frame, in metres. The camera is asked for only once the image
/// has proved to be a depth image.
Geometry parseDepthPng(std::string_view bytes, const std::function<DepthCamera()>& find_camera);

}  // namespace pcl_copydetect
