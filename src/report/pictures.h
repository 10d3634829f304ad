#pragma once

#include <string>

#include "align/render.h"

// Each returns the bytes of a file, a PNG unless its name says otherwise.
namespace pcl_copydetect {

/// Red, green and blue for each pixel, row by row.
std::string asJpeg(const std::vector<std::uint8_t>& pixels, int width, int height);

/// One pixel an entry, from white for 0 to dark blue for `full`, on a square-root scale.
std::string pictureOfMatrix(const Eigen::MatrixXd& matrix, double full);

/// A shape around the origin, with y up and z towards the eye. Without triangles, its vertices are drawn as dots.
std::string thumbnailOf(const Mesh& mesh, float radius);

}  // namespace pcl_copydetect
