#pragma once

#include "align/range_image.h"

// Tables, walls and bins are planes that are longer than a model, which is all that sets them apart from it.
namespace pcl_copydetect {

/// A longer plane is no face of a model, nor of two side by side.
constexpr float longestFaceOf(float diameter) {
  return 1.3F * diameter;
}

/// Sets the image's plane lengths. The loose pieces of a plane that is longer than `large` count as all of it.
void measurePlanes(RangeImage& image, float large);

}  // namespace pcl_copydetect
