#include "inspect/defects.h"

#include <map>
#include <numbers>
#include <ranges>

#include "shape/frame.h"

namespace pcl_copydetect {
namespace {

using Members = std::vector<std::uint32_t>;

/// The points that are out of tolerance, in groups that hang together and deviate to one side.
std::vector<Members> patchesOutOf(const DeviationField& field, float tolerance) {
  const auto excess = [&](std::uint32_t i) {
    return field.stray[i] ? -INFINITY : std::abs(field.deviations[i]) - resolutionOf(tolerance, field.errors[i]);
  };
  // Noise frays a patch's rim, so points that are nearly out still join it up.
  const auto joins = [&](std::uint32_t i) { return excess(i) > -2 * field.errors[i]; };
  std::vector<std::uint32_t> parents(field.feet.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto root_of = [&](std::uint32_t i) {
    while (parents[i] != i) i = parents[i] = parents[parents[i]];
    return i;
  };
  for (std::uint32_t i = 0; i < parents.size(); ++i) {
    if (!joins(i)) continue;
    for (const std::uint32_t other : field.neighbours[i]) {
      if (joins(other) && field.deviations[i] * field.deviations[other] > 0) parents[root_of(other)] = root_of(i);
    }
  }
  std::map<std::uint32_t, Members> by_root;
  for (std::uint32_t i = 0; i < parents.size(); ++i) {
    if (excess(i) > 0) by_root[root_of(i)].push_back(i);
  }
  return by_root | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

/// Whether the patch as a whole exceeds the tolerance by more than its noise would.
bool isSignificant(const DeviationField& field, const Members& patch, float tolerance) {
  // Fewer could not outvote their neighbours, and are strays that happen to agree.
  constexpr std::size_t kFewest = std::tuple_size_v<DeviationField::Neighbours> / 2 + 1;
  constexpr double kStandardErrors = 3;
  double excess = 0, raw_variance = 0, errors = 0;
  for (const std::uint32_t i : patch) {
    excess += std::abs(field.deviations[i]) - tolerance;
    raw_variance += field.noises[i] * field.noises[i];
    errors += field.errors[i];
  }
  // Within the reach of the averaging, the errors are one and the same.
  return patch.size() >= kFewest && excess > kStandardErrors * std::min(errors, std::sqrt(raw_variance));
}

Eigen::Matrix3f covarianceOf(const Points& points) {
  const auto columns = Eigen::Matrix3Xf::Map(points[0].data(), 3, std::ssize(points));
  const Eigen::Matrix3Xf offsets = columns.colwise() - columns.rowwise().mean().eval();
  return offsets.lazyProduct(offsets.transpose()) / static_cast<float>(points.size() - 1);
}

/// The area of the ellipse that points of this covariance fill evenly, seen along a direction.
float areaAlong(const Eigen::Vector3f& direction, const Eigen::Matrix3f& covariance) {
  const Eigen::Vector3f u = direction.unitOrthogonal(), v = direction.cross(u);
  const float shear = u.dot(covariance * v),
              determinant = u.dot(covariance * u) * v.dot(covariance * v) - shear * shear;
  return 4 * std::numbers::pi_v<float> * std::sqrt(std::max(0.0F, determinant));
}

/// The area that a patch covers on the model, whatever its slopes. Each point has a share of what its neighbours fill.
double footprintOf(const DeviationField& field, const PointTree& scan, const Members& patch) {
  constexpr std::size_t kMostSamples = 1000;
  const Members samples =
      patch | std::views::stride(chunkCount(patch.size(), kMostSamples)) | std::ranges::to<Members>();
  Points places;
  for (const std::uint32_t i : samples) places.push_back(field.feet[i].at);
  // Where a hole is closed, the feet lie on its rim, and the area is that in the rim's plane.
  const Eigen::Vector3f across = principalAxes(covarianceOf(places)).col(2);
  double sum = 0;
  for (const std::uint32_t i : samples) {
    std::array<Neighbour, 25> near{};
    places.resize(scan.nearest(scan.point(i), kFarAway, near.data(), near.size()));
    for (std::size_t k = 0; k < places.size(); ++k) places[k] = scan.point(near[k].index);
    const Eigen::Matrix3f share = covarianceOf(places) / static_cast<float>(places.size());
    sum += std::max(areaAlong(field.feet[i].normal, share), areaAlong(across, share));
  }
  return sum * static_cast<double>(patch.size()) / static_cast<double>(samples.size());
}

Defect defectOf(const DeviationField& field, const PointTree& scan, const Members& patch) {
  Defect defect;
  Eigen::Vector4d centre = Eigen::Vector4d::Zero();
  Eigen::Vector3d normal = Eigen::Vector3d::Zero();
  for (const std::uint32_t i : patch) {
    if (std::abs(field.deviations[i]) > std::abs(defect.deviation)) defect.deviation = field.deviations[i];
    centre += std::abs(field.deviations[i]) * field.feet[i].at.cast<double>().homogeneous().eval();
    normal += field.feet[i].normal.cast<double>();
  }
  defect.centre = centre.hnormalized();
  defect.normal = normal.normalized();
  defect.area = footprintOf(field, scan, patch);
  return defect;
}

}  // namespace

std::vector<Defect> defectsIn(const DeviationField& field, float tolerance) {
  std::vector<Members> patches = patchesOutOf(field, tolerance);
  std::erase_if(patches, [&](const Members& patch) { return !isSignificant(field, patch, tolerance); });
  if (patches.empty()) return {};
  Points points;
  for (const auto& [foot, deviation] : std::views::zip(field.feet, field.deviations))
    points.emplace_back(foot.at + deviation * foot.normal);
  const PointTree scan(points);
  std::vector<Defect> defects(patches.size());
  parallelFor(patches.size(), [&](std::size_t i) { defects[i] = defectOf(field, scan, patches[i]); });
  std::ranges::stable_sort(defects, std::greater(), [](const Defect& defect) { return std::abs(defect.deviation); });
  return defects;
}

}  // namespace pcl_copydetect
