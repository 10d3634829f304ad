#include "align/backdrop.h"

#include "base/parallel.h"
#include "shape/frame.h"

namespace pcl_copydetect {
namespace {

struct Plane {
  bool holds(const RangePixel& pixel, float least_cosine) const {
    return std::abs(normal.dot(pixel.at - centre)) < 3 * pixel.noise + 0.6F * pixel.width + 2 * ripple &&
           normal.dot(pixel.normal) >= least_cosine;
  }

  void fit(const RangeImage& image, const std::vector<std::uint32_t>& members) {
    Eigen::Matrix4f moments = Eigen::Matrix4f::Zero();
    for (std::size_t i = 0; i < members.size(); i += 1 + members.size() / 256) {
      const Eigen::Vector4f offset = (image.pixels[members[i]].at - centre).homogeneous();
      moments.noalias() += offset * offset.transpose();
    }
    moments /= moments(3, 3);
    const Eigen::Vector3f mean = moments.col(3).head<3>();
    const Eigen::Matrix3f spread = moments.topLeftCorner<3, 3>() - mean * mean.transpose();
    const Eigen::Matrix3f axes = principalAxes(spread);
    centre += mean;
    normal = facingSensor(axes.col(2), -normal);
    ripple = std::min(std::sqrt(std::max(0.0F, normal.dot(spread * normal))), image.pixels[members[0]].width);
    length = std::sqrt(12 * std::max(0.0F, axes.col(0).dot(spread * axes.col(0))));
  }

  Eigen::Vector3f centre, normal;
  float length = 0, ripple = 0;
};

/// Outward from the one member given, over pixels that no plane has yet.
Plane grow(const RangeImage& image, std::vector<std::uint32_t>& members, std::vector<float>& lengths) {
  Plane plane{image.pixels[members[0]].at, image.pixels[members[0]].normal};
  std::size_t next_fit = 24;
  for (std::size_t i = 0; i < members.size(); ++i) {
    for (const std::size_t other : image.beside(members[i])) {
      if (lengths[other] > 0 || !image.pixels[other].isMeasured() || !plane.holds(image.pixels[other], 0.85F)) continue;
      lengths[other] = image.pixels[other].width;
      members.push_back(other);
    }
    if (members.size() < next_fit && (i + 1 < members.size() || members.size() < 24)) continue;
    plane.fit(image, members);
    next_fit = members.size() * 3 / 2;
  }
  return plane;
}

}  // namespace

void measurePlanes(RangeImage& image, float large) {
  constexpr std::size_t kSeedStride = 5, kMostPlanes = 12;
  std::vector<float>& lengths = image.plane_lengths;
  lengths.assign(image.pixels.size(), 0);
  std::vector<Plane> planes;
  std::vector<std::uint32_t> members;
  const auto width = static_cast<std::size_t>(image.camera.width);
  for (std::size_t row = 0; row < image.camera.size(); row += kSeedStride * width) {
    for (std::size_t seed = row; seed < row + width; seed += kSeedStride) {
      if (lengths[seed] > 0 || !image.pixels[seed].isMeasured()) continue;
      members.assign(1, seed);
      lengths[seed] = image.pixels[seed].width;
      const Plane plane = grow(image, members, lengths);
      for (const std::uint32_t member : members) lengths[member] = std::max(lengths[member], plane.length);
      if (plane.length > large) planes.push_back(plane);
    }
  }
  std::ranges::sort(planes, std::greater(), &Plane::length);
  if (!planes.empty()) image.ripple = planes[0].ripple / image.camera.widthAt(planes[0].centre.z());
  planes.resize(std::min(planes.size(), kMostPlanes));
  parallelChunks(image.camera.size(), 16384, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const RangePixel& pixel = image.pixels[i];
      for (auto plane = planes.begin(); plane != planes.end() && pixel.isMeasured() && lengths[i] < large; ++plane) {
        if (plane->holds(pixel, 0.7F) && (pixel.at - plane->centre).norm() < 0.6F * plane->length)
          lengths[i] = plane->length;
      }
    }
  });
}

}  // namespace pcl_copydetect
