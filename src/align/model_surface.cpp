#include "align/model_surface.h"

#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

constexpr std::size_t kRimPoints = 64;
constexpr float kPixelsPerSide = 900, kLeastFacing = 0.2F, kRungsPerDoubling = 3;

}  // namespace

Eigen::Vector3f outwardOver(const Eigen::Vector2f& across, const Eigen::Vector3f& ray, const Eigen::Vector3f& normal) {
  const Eigen::Vector3f sideways(across.x(), across.y(), 0), wall = ray.cross(sideways).cross(ray);
  const Eigen::Vector3f outward = wall - normal * wall.dot(normal);
  return outward.normalized();
}

std::vector<RimPoint> rimOf(const std::vector<SeenPoint>& seen, const Camera& camera, const DepthImage& image) {
  std::vector<RimPoint> rim;
  for (const SeenPoint& point : seen) {
    const int column = static_cast<int>(point.pixel) % camera.width, row = static_cast<int>(point.pixel) / camera.width;
    if (point.facing < 1.5F * kLeastFacing || column < 1 || row < 1 || column + 1 >= camera.width ||
        row + 1 >= camera.height)
      continue;
    // Past the rim there is nothing, a jump in depth, or a slope too steep for a sensor.
    const float beyond = image.depths[point.pixel] + 4 * camera.pixel;
    const auto is_open = [&](int x, int y) { return image.depths[(row + y) * camera.width + column + x] > beyond; };
    if (!is_open(1, 0) && !is_open(-1, 0) && !is_open(0, 1) && !is_open(0, -1)) continue;
    Eigen::Vector3f across = Eigen::Vector3f::Zero();
    for (int i = 0; i < 9; ++i) {
      if (is_open(i % 3 - 1, i / 3 - 1)) across.head<2>() += Eigen::Vector2i(i % 3 - 1, i / 3 - 1).cast<float>();
    }
    if (across.isZero()) continue;
    const Eigen::Vector3f ray = camera.rayTo(point.at), normal = facingSensor(point.normal, ray);
    across.normalize();
    const Eigen::Vector3f onward = across - ray * (across.dot(normal) / ray.dot(normal));
    rim.push_back({{point.at + 0.5F * camera.pixel * onward, normal}, outwardOver(across.head<2>(), ray, normal)});
  }
  return rim;
}

ModelSurface::ModelSurface(const Mesh& mesh, double radius) : sides_(kSides) {
  std::vector<OrientedPoint> outside;
  float pixel = 0.06F, area = 0;
  for (int i = 0; i < kSides; ++i) {
    directions_.row(i) = evenDirection(i, kSides);
    const Eigen::Matrix3f turn = lookingAlong(-evenDirection(i, kSides)), back = turn.transpose();
    Eigen::AlignedBox2f box;
    for (const Eigen::Vector3f& vertex : mesh.vertices)
      box.extend((turn.topRows<2>() * vertex).cwiseMax(-8).cwiseMin(8));
    if (box.isEmpty()) continue;
    diameter = std::max(diameter, box.sizes().maxCoeff());
    box.min().array() -= 1.5F * pixel;
    box.max().array() += pixel;
    const Camera camera = Camera::around(box, std::max(pixel, box.sizes().maxCoeff() / 200), 0);
    const DepthImage image = render(mesh, Pose(turn), camera);
    const std::vector<SeenPoint> seen = seenPoints(mesh, Pose(turn), camera, image);
    ModelSide& side = sides_[i];
    for (const SeenPoint& point : seen) {
      if (point.facing < kLeastFacing) continue;
      side.points.push_back({back * point.at, back * facingSensor(point.normal, Eigen::Vector3f::UnitZ())});
      side.area += camera.pixel * camera.pixel;
      // A convex surface faces a quarter of the directions, on average.
      outside.push_back({side.points.back(), 4 * camera.pixel * camera.pixel / kSides, std::uint64_t{1} << i});
    }
    area += 4 * side.area / kSides;
    side.points = spreadOver(side.points, kSidePoints);
    for (const RimPoint& point : spreadOver(rimOf(seen, camera, image), kRimPoints))
      side.rim.push_back({{back * point.at, back * point.normal}, back * point.outward});
    pixel = std::clamp(pixel * std::pow(shareOf(seen.size() + 1, kPixelsPerSide), 0.15F), 0.015F, 0.12F);
  }
  if (outside.empty()) return;
  std::vector<OrientedPoint> points;
  rung = static_cast<int>(std::floor(kRungsPerDoubling * std::log2(radius * std::sqrt(area / 300))));
  for (;; ++rung) {
    step = static_cast<float>(std::exp2(static_cast<float>(rung) / kRungsPerDoubling) / radius);
    points = merged(outside, step, 0.1F * step * step);
    if (points.size() <= PairTable::kMostPoints) break;
  }
  pairs = PairTable(points, step);
}

const ModelSide& ModelSurface::sideFacing(const Eigen::Vector3f& direction) const {
  Eigen::Index best = 0;
  (directions_ * direction).eval().maxCoeff(&best);
  return sides_[best];
}

}  // namespace pcl_copydetect
