#include "scan/scan.h"

#include "base/statistics.h"
#include "shape/shape.h"
#include "spatial/voxels.h"

namespace pcl_copydetect {
namespace {

constexpr std::size_t kFewestPoints = 50, kMostPoints = 24'000;

/// The distance from every `stride`th point to its sixth neighbour.
std::vector<float> gapsOf(const PointTree& tree, std::size_t stride) {
  std::vector<float> gaps;
  std::array<Neighbour, 7> near{};
  for (std::size_t i = 0; i < tree.size(); i += stride) {
    gaps.push_back(std::sqrt(near[tree.nearest(tree.point(i), kFarAway, near.data(), near.size()) - 1].distance2));
  }
  return gaps;
}

Points withoutStrays(const Points& points, Points& dropped) {
  const PointTree tree(reordered(points, kdOrder(points, kPointsPerLeaf)));
  const std::vector<float> gaps = gapsOf(tree, 1);
  const float limit = 2.5F * quantile(gaps, 0.8);
  Points kept;
  for (std::size_t i = 0; i < tree.size(); ++i) (gaps[i] <= limit ? kept : dropped).push_back(tree.point(i));
  return kept;
}

/// An object may show in several pieces, but they lie near each other, and the background does not.
Points withoutBackground(const Points& points, Points& dropped) {
  const std::vector<std::vector<std::uint32_t>> clusters = Voxels(points, 2.5F * spacingOf(points) + 1e-9F).clusters();
  std::vector<Eigen::AlignedBox3f> boxes(clusters.size());
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    for (const std::uint32_t index : clusters[i]) boxes[i].extend(points[index]);
  }
  Points kept;
  Eigen::AlignedBox3f whole = boxes[0];
  std::vector<bool> taken(clusters.size());
  for (int round = 0; round < 4; ++round) {
    for (std::size_t i = 0; i < clusters.size(); ++i) {
      // The more of the scan a piece holds, the farther off it may be.
      const float share = shareOf(clusters[i].size(), points.size()), size = whole.diagonal().norm();
      const float growth = whole.merged(boxes[i]).diagonal().norm() / size - 1;
      const float left_out = 1 - shareOf(kept.size(), points.size());
      if (taken[i] || growth > 0.15F + 3.0F * share + 2 * std::max(0.0F, left_out - 0.3F)) continue;
      taken[i] = true;
      whole.extend(boxes[i]);
      for (const std::uint32_t index : clusters[i]) kept.push_back(points[index]);
    }
  }
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    if (!taken[i]) dropped.append_range(reordered(points, clusters[i]));
  }
  return kept;
}

/// The directions from which most of the scan is seen, no two alike.
std::vector<std::pair<Eigen::Vector4f, Exposure>> fullestSides(const Points& points) {
  constexpr std::size_t kDirections = 120;
  const Points some = reordered(points, [&] {
    std::vector<std::uint32_t> order = spreadOrder(points.size());
    order.resize(std::min<std::size_t>(order.size(), 3000));
    return order;
  }());
  std::vector<std::pair<Eigen::Vector4f, Exposure>> sides(kDirections / 2);
  std::vector<float> merits(sides.size());
  parallelFor(sides.size(), [&](std::size_t i) {
    sides[i].first << evenDirection(i, kDirections), 0;
    sides[i].second = exposureOf(some, sides[i].first);
    merits[i] = std::pow(1 - sides[i].second.hidden, 4.0F) * sides[i].second.area;
  });
  std::vector<std::pair<Eigen::Vector4f, Exposure>> chosen;
  for (const auto& side : reordered(sides, bestOf(merits, sides.size()))) {
    const auto alike = [&](const auto& other) { return std::abs(other.first.dot(side.first)) > 0.75F; };
    if (chosen.size() < 2 && std::none_of(chosen.begin(), chosen.end(), alike)) chosen.push_back(side);
  }
  return chosen;
}

}  // namespace

std::optional<Eigen::Vector4f> statedSensor(const Geometry& object, const Frame& frame) {
  const Eigen::Vector3d place = object.viewpoint.value_or(Eigen::Vector3d::Zero()), ahead = frame.centre - place;
  if (!(ahead.norm() > frame.radius) || !ahead.allFinite()) return std::nullopt;
  if (!mayBeSensor(place, ahead) || (place.isZero(0) && ahead.norm() > 100 * frame.radius)) return std::nullopt;
  return frame.inward({place})[0].homogeneous();
}

float spacingOf(const Points& points) {
  return 0.7F *
         quantile(gapsOf(PointTree(reordered(points, kdOrder(points, kPointsPerLeaf))), 1 + points.size() / 500), 0.5);
}

Scan::Scan(const Geometry& cleaned_object, const std::vector<Eigen::Vector3d>& surroundings) {
  Geometry cloud;
  cloud.points = cleaned_object.isMesh() ? surfaceOf(cleaned_object) : thinned(cleaned_object.points, kMostPoints);
  const auto require_enough = [&] {
    if (cloud.points.size() < kFewestPoints) throw Error("has too few points to show a surface; it needs 50");
  };
  require_enough();
  const Frame rough = frameOf(cloud);
  const Points kept = withoutBackground(withoutStrays(rough.inward(cloud.points), doubtful), doubtful);
  cloud.points.clear();
  for (const Eigen::Vector3f& point : kept) cloud.points.push_back(rough.outward() * point.cast<double>());
  require_enough();
  frame = frameOf(cloud);
  if (frame.spread[1] < 1e-4F) throw Error("its points lie on a line");
  points = frame.inward(cloud.points);
  const Pose reframe((frame.outward().inverse() * rough.outward()).cast<float>());
  for (Eigen::Vector3f& point : doubtful) point = reframe * point;

  constexpr float kMostHidden = 0.2F;
  const std::optional<Eigen::Vector4f> sensor = statedSensor(cleaned_object, frame);
  if (sensor && exposureOf(points, *sensor).hidden < kMostHidden) {
    viewpoints.emplace_back(points, frame.inward(surroundings), *sensor);
    return;
  }
  const auto sides = fullestSides(points);
  fused = sides[0].second.hidden > 0.12F;
  for (const auto& [direction, exposure] : sides) {
    viewpoints.emplace_back(points, Points(), direction);
    viewpoints.emplace_back(points, Points(), -direction);
  }
}

}  // namespace pcl_copydetect
