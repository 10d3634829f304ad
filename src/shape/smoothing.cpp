#include "shape/smoothing.h"

#include "shape/frame.h"

namespace pcl_copydetect {
namespace {

double areaAtUnitRadius(const Geometry& mesh) {
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    area += (mesh.points[b] - mesh.points[a]).cross(mesh.points[c] - mesh.points[a]).norm() / 2;
  return area / std::pow(frameOf(mesh).radius, 2);
}

}  // namespace

void smooth(Geometry& mesh, std::size_t rounds, double share) {
  std::vector<Eigen::Vector3d>& points = mesh.points;
  std::vector<Eigen::Vector4d> sums;
  for (std::size_t round = 0; round < rounds; ++round) {
    sums.assign(points.size(), Eigen::Vector4d::Zero());
    for (const auto& [a, b, c] : mesh.triangles) {
      const Eigen::Vector4d sum = (points[a] + points[b] + points[c]).homogeneous();
      for (const std::uint32_t corner : {a, b, c}) sums[corner] += sum;
    }
    // Each triangle has added the vertex itself, and two neighbours.
    for (std::size_t i = 0; i < sums.size(); ++i) points[i] += share * (sums[i].hnormalized() - 3 * points[i]) / 2;
  }
}

std::optional<Geometry> smoothedToArea(const Geometry& mesh, double area) {
  // Dense meshes hardly shrink, however long they are smoothed.
  constexpr std::size_t kMostRounds = 200, kMostWork = 2'000'000;
  constexpr double kShare = 0.5;
  const std::size_t most = std::min(kMostRounds, kMostWork / mesh.triangles.size());
  if (most < 8) return std::nullopt;
  Geometry smoothed{mesh.points, mesh.triangles, {}, ""};
  double before = areaAtUnitRadius(smoothed);
  for (std::size_t round = 0; round < most;) {
    const std::vector<Eigen::Vector3d> earlier = smoothed.points;
    const std::size_t rounds = 1 + round / 2;
    smooth(smoothed, rounds, kShare);
    round += rounds;
    const double after = areaAtUnitRadius(smoothed);
    if (after <= area) {
      for (std::size_t i = 0; i < earlier.size(); ++i)
        smoothed.points[i] += (area - after) / (before - after) * (earlier[i] - smoothed.points[i]);
      return smoothed;
    }
    // Shrinking only slows down, so the present pace tells when the area is out of reach.
    if ((before - after) * static_cast<double>(most - round) < (after - area) * static_cast<double>(rounds)) break;
    before = after;
  }
  return std::nullopt;
}

}  // namespace pcl_copydetect
