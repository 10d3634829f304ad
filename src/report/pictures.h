#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <string>
#include <vector>

// Each returns the bytes of a file, a PNG unless its name says otherwise.
namespace pcl_copydetect {

/// Red, green and blue for each pixel, row by row.
std::string asJpeg(const std::vector<std::uint8_t>& pixels, int width, int height);

/// One pixel an entry, from white for 0 to dark blue for `full`, on a square-root scale.
std::string pictureOfMatrix(const Eigen::MatrixXd& matrix, double full);

}  // namespace pcl_copydetect
