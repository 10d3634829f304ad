#include "align/render.h"
#include "attack/edits.h"
#include "shape/frame.h"

namespace pcl_copydetect::edits {

/// The object is 25 cm across, and stands 0.8 m in front of a camera at the origin that looks along z.
Attacked scan(const Geometry& geometry, Random& random) {
  constexpr float kDistance = 0.8F, kRadius = 0.125F, kFocalPixels = 575;
  constexpr double kDepthNoise = 0.0012, kDisparityStep = 0.00285;  // m; 1 / m
  const Frame own = frameOf(geometry);
  const Mesh mesh{own.inward(geometry.points), geometry.triangles};
  float radius = 0;
  for (const Eigen::Vector3f& vertex : mesh.vertices) radius = std::max(radius, vertex.norm());
  const Eigen::Vector2f corner = Eigen::Vector2f::Constant(1.1F * kRadius);
  const Camera camera = Camera::around({-corner, corner}, kDistance / kFocalPixels, 1 / kDistance);
  // Nobody scans a plate edge on, so the fullest of a few sides is taken.
  std::vector<SeenPoint> seen;
  Pose shown = Pose::Identity();
  for (int side = 0; side < 3; ++side) {
    const Pose pose(kRadius / radius * random.rotation().cast<float>());
    std::vector<SeenPoint> other = seenPoints(mesh, pose, camera, render(mesh, pose, camera));
    if (other.size() > seen.size()) std::tie(seen, shown) = std::pair(std::move(other), pose);
  }
  Geometry frame;
  frame.viewpoint = Eigen::Vector3d::Zero();
  for (const SeenPoint& point : seen) {
    if (point.facing < random.uniform(0.15, 0.3)) continue;
    const Eigen::Vector3d at = point.at.cast<double>() + Eigen::Vector3d(0, 0, kDistance);
    const double depth = at.z() + kDepthNoise * random.normal() / std::sqrt(point.facing);
    frame.points.emplace_back(at / at.z() / (kDisparityStep * std::round(1 / depth / kDisparityStep)));
  }
  const Eigen::Affine3d placed = Eigen::Translation3d(0, 0, kDistance) * Eigen::Affine3d(shown.cast<double>());
  return {std::move(frame), own.outward() * placed.inverse()};
}

}  // namespace pcl_copydetect::edits
