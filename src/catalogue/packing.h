#pragma once

#include <string>
#include <string_view>

#include "shape/shape.h"

namespace pcl_copydetect {

/// The shape in about five bytes a triangle, to four millionths of its radius. A mesh of over 300,000 triangles is
/// simplified as far as that stays within a ten-thousandth of its size.
std::string pack(const Shape& shape);

/// In the coordinates of the file that the shape came from.
Geometry unpack(std::string_view bytes);

}  // namespace pcl_copydetect
