#pragma once

#include "report/figure.h"

namespace pcl_copydetect::reports {

/// A picture's width over its height.
constexpr float kAspect = 4.0F / 3;

/// From a figure's frame to a picture's, in which y runs from -1 at the top to 1, x to the right and z into it.
using View = Pose;

/// A camera for the picture's frame, of this height in pixels.
Camera cameraOf(int height);

struct ShadingOptions {
  int height = 0;
  /// Draws the edges of all triangles that are large enough to be made out.
  bool with_triangles = false;
};

struct Picture {
  /// The bytes of a JPEG file.
  std::string jpeg;
  /// For each pixel of `cameraOf(height)`, row by row; infinite where there is nothing.
  std::vector<float> depths;
};

/// The figure lit and outlined, with its hollows darkened and its edges smoothed.
Picture pictureOf(const Figure& figure, const ColourField& colours, const View& view, const ShadingOptions& options);

}  // namespace pcl_copydetect::reports
