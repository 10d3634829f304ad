#include "report/pictures.h"

#include <algorithm>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

namespace pcl_copydetect {
namespace {

void appendTo(void* bytes, void* data, int size) {
  static_cast<std::string*>(bytes)->append(static_cast<char*>(data), size);
}

std::string asPng(const std::vector<std::uint8_t>& pixels, int width, int height) {
  std::string bytes;
  stbi_write_png_to_func(appendTo, &bytes, width, height, 3, pixels.data(), width * 3);
  return bytes;
}

}  // namespace

std::string asJpeg(const std::vector<std::uint8_t>& pixels, int width, int height) {
  constexpr int kQuality = 86;
  std::string bytes;
  stbi_write_jpg_to_func(appendTo, &bytes, width, height, 3, pixels.data(), kQuality);
  return bytes;
}

std::string pictureOfMatrix(const Eigen::MatrixXd& matrix, double full) {
  std::vector<std::uint8_t> pixels;
  for (const double entry : matrix.reshaped<Eigen::RowMajor>()) {
    const double ink = full > 0 ? std::sqrt(std::clamp(entry / full, 0.0, 1.0)) : 0;
    for (const double darkest : {0, 32, 96}) pixels.push_back(static_cast<std::uint8_t>(255 + ink * (darkest - 255)));
  }
  return asPng(pixels, static_cast<int>(matrix.cols()), static_cast<int>(matrix.rows()));
}

}  // namespace pcl_copydetect
