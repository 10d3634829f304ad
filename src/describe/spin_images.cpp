#include "describe/span.h"
#include "describe/spin_support.h"
#include "shape/shape.h"

namespace pcl_copydetect {
namespace {

/// More is steadier under a sensor's noise, but reaches past what a scan shows.
constexpr double kShareOfSpan = 0.25;

}  // namespace

double spinImageRadius(const std::vector<Eigen::Vector3d>& surface) {
  const Geometry cloud = cleaned({surface, {}, {}, ""});
  const Frame frame = frameOf(cloud);
  return kShareOfSpan * frame.radius * spanOf(frame.inward(cloud.points));
}

std::vector<SpinImage> spinImages(const std::vector<Eigen::Vector3d>& surface,
                                  const std::vector<Eigen::Vector3d>& places, double radius) {
  if (!(radius >= 0 && std::isfinite(radius))) throw Error("the radius must not be negative");
  if (radius == 0) radius = spinImageRadius(surface);
  const Geometry cloud = cleaned({surface, {}, {}, ""});
  const Frame frame = frameOf(cloud);
  const SpinSupport support(frame.inward(cloud.points), static_cast<float>(radius / frame.radius));
  const Points inside = frame.inward(places);
  std::vector<SpinImage> images(places.size());
  parallelChunks(images.size(), 256, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) images[i] = support.imageAt(inside[i]);
  });
  return images;
}

std::vector<SpinImage> spinImages(const Geometry& geometry, double radius) {
  return spinImages(surfaceOf(cleaned(geometry)), geometry.points, radius);
}

}  // namespace pcl_copydetect
