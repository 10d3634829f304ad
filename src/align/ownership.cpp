#include "align/ownership.h"

#include <utility>

namespace pcl_copydetect {

Ownership::Pixels Ownership::give(int object, const Pixels& pixels) {
  Pixels given;
  for (const std::uint32_t pixel : pixels) {
    if (owners_[pixel] != kNobody) continue;
    owners_[pixel] = static_cast<std::int16_t>(object);
    given.push_back(pixel);
  }
  return given;
}

void Ownership::giveFringe(int object, const Pixels& pixels) {
  for (const std::uint32_t pixel : pixels) {
    for (const std::size_t next : image_->beside(pixel)) {
      if (owners_[next] == kNobody && RangeImage::areJoined(image_->pixels[pixel], image_->pixels[next]))
        owners_[next] = static_cast<std::int16_t>(object);
    }
  }
}

std::vector<std::vector<std::uint32_t>> Ownership::pointsByObject(std::size_t objects) const {
  std::vector<std::vector<std::uint32_t>> points(objects);
  for (std::uint32_t i = 0; i < image_->pixel_of.size(); ++i) {
    if (const int owner = owners_[image_->pixel_of[i]]; owner >= 0 && std::cmp_less(owner, objects))
      points[owner].push_back(i);
  }
  return points;
}

std::vector<Ownership::Pixels> Ownership::leftovers(std::vector<bool> backdrop, std::size_t fewest_pixels) const {
  std::vector<Pixels> surfaces;
  std::vector<bool>& visited = backdrop;
  for (std::uint32_t start = 0; start < image_->camera.size(); ++start) {
    if (owners_[start] != kNobody || visited[start] || !image_->pixels[start].isMeasured()) continue;
    Pixels surface = flooded(start, image_->camera.width, visited, [&](std::size_t from, std::size_t to) {
      return owners_[to] == kNobody && RangeImage::areJoined(image_->pixels[from], image_->pixels[to]);
    });
    if (surface.size() >= fewest_pixels) surfaces.push_back(std::move(surface));
  }
  std::ranges::stable_sort(surfaces, std::greater(), &Pixels::size);
  return surfaces;
}

Ownership::Pixels pixelsOn(const RangeImage& image, const Mesh& mesh, const Pose& pose) {
  const Camera& camera = image.camera;
  const Eigen::Array2f size = Eigen::Array2i(camera.width, camera.height).cast<float>();
  const Eigen::AlignedBox2f box = boxOf(mesh, pose, camera);
  const Eigen::Array2i low = box.min().array().max(0).min(size).cast<int>();
  const Camera window = camera.window(low, (box.max().array() + 2).max(0).min(size).cast<int>().max(low));
  const float slack = 0.03F * scaleOf(pose);
  Ownership::Pixels pixels;
  for (const SeenPoint& point : seenPoints(mesh, pose, window, render(mesh, pose, window))) {
    const std::size_t index =
        (low.y() + point.pixel / window.width) * camera.width + low.x() + point.pixel % window.width;
    const RangePixel& pixel = image.pixels[index];
    const float tolerance = 4 * pixel.noise + pixel.width + slack;
    if (pixel.isMeasured() && std::abs(point.normal.dot(pixel.at - point.at)) < tolerance &&
        std::abs(pixel.at.z() - point.at.z()) < 4 * tolerance)
      pixels.push_back(index);
  }
  return pixels;
}

}  // namespace pcl_copydetect
