#include "report/pictures.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

namespace pcl_copydetect {
namespace {

void appendTo(void* bytes, void* data, int size) {
  static_cast<std::string*>(bytes)->append(static_cast<char*>(data), size);
}

std::string asPng(const std::vector<std::uint8_t>& pixels, int width, int height, int channels) {
  std::string bytes;
  stbi_write_png_to_func(appendTo, &bytes, width, height, channels, pixels.data(), width * channels);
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
  return asPng(pixels, static_cast<int>(matrix.cols()), static_cast<int>(matrix.rows()), 3);
}

std::string thumbnailOf(const Mesh& mesh, float radius) {
  constexpr int kSide = 96;
  const Pose pose(Eigen::Scaling(1 / radius, -1 / radius, -1 / radius));
  const Camera camera{{-1, -1}, 2.0F / (kSide - 1), kSide, kSide};
  std::vector<std::uint8_t> pixels(camera.size() + 1, 255);
  if (mesh.triangles.empty()) {
    for (const Eigen::Vector3f& point : mesh.vertices) {
      const Eigen::Vector3f at = camera.project(pose * point);
      std::uint8_t& pixel = pixels[camera.pixelOf(at)];
      pixel = std::min(pixel, static_cast<std::uint8_t>(std::clamp(120 + 120 * at.z(), 40.0F, 220.0F)));
    }
  }
  const Eigen::Vector3f light = Eigen::Vector3f(-0.4F, -0.5F, -1).normalized();
  for (const SeenPoint& point : seenPoints(mesh, pose, camera, render(mesh, pose, camera))) {
    pixels[point.pixel] = static_cast<std::uint8_t>(70 + 8 * std::lround(17 * std::abs(point.normal.dot(light))));
  }
  return asPng(pixels, kSide, kSide, 1);
}

}  // namespace pcl_copydetect
