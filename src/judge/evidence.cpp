#include "judge/evidence.h"

#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

Distances measureToSurface(const Shape& from, const Shape& onto, const Pose& across, float unit, std::size_t samples) {
  const std::size_t count = std::min(samples, from.samples().size());
  Distances distances{std::vector<float>(count, kFar), std::vector<float>(count, 0)};
  const Eigen::Matrix3f turn = across.linear().inverse().transpose();
  for (std::size_t i = 0; i < count; ++i) {
    const SurfacePoint& sample = from.samples()[i];
    if (const std::optional<Contact> contact = onto.touch(across * sample.at, kFar * unit)) {
      distances.values[i] = contact->distance / unit;
      distances.facing[i] = std::abs(contact->normal.dot((turn * sample.normal).normalized()));
    }
  }
  return distances;
}

/// Between a cloud's points its surface is only a guess, while each point's distance to a mesh is exact. So a sample
/// of the mesh counts as near the cloud when the cloud's nearest point lies on the mesh.
Distances measureThroughPoints(const Shape& mesh, const Shape& cloud, const Pose& across, float unit,
                               std::size_t samples) {
  const std::size_t count = std::min(samples, mesh.samples().size());
  Distances distances{std::vector<float>(count, kFar), std::vector<float>(count, 1)};
  const Pose back = across.inverse();
  const float own_unit = unit * scaleOf(back);
  for (std::size_t i = 0; i < count; ++i) {
    const std::optional<Eigen::Vector3f> point = cloud.standIn(across * mesh.samples()[i].at, 0.01F * unit);
    const std::optional<Contact> contact = point ? mesh.touch(back * *point, kFar * own_unit) : std::nullopt;
    if (contact) distances.values[i] = contact->distance / own_unit;
  }
  return distances;
}

Distances measure(const Shape& from, const Shape& onto, const Pose& across, float unit, std::size_t samples) {
  return (from.isMesh() && !onto.isMesh() ? measureThroughPoints : measureToSurface)(from, onto, across, unit, samples);
}

float costOf(const Distances& distances) {
  constexpr float kFine = 0.001F;
  float total = 0;
  for (const float distance : distances.values) total += std::log(1 + distance / kFine);
  return shareOf(total / std::log(1 + kFar / kFine), distances.values.size());
}

}  // namespace

float Distances::shareWithin(float tolerance) const {
  return shareOf(std::count_if(values.begin(), values.end(), [&](float value) { return value < tolerance; }),
                 values.size());
}

float Distances::medianWithin(float tolerance) const {
  std::vector<float> within;
  std::copy_if(values.begin(), values.end(), std::back_inserter(within),
               [&](float value) { return value < tolerance; });
  return within.empty() ? tolerance : quantile(std::move(within), 0.5);
}

Evidence::Evidence(const Shape& model, const Shape& query, const Pose& at, std::size_t samples)
    : pose(at),
      of_query(measure(query, model, at, unitOf(at), samples)),
      of_model(measure(model, query, at.inverse(), unitOf(at) / scaleOf(at), samples)) {
  const float first = costOf(of_query), second = costOf(of_model);
  cost = 0.6F * std::min(first, second) + 0.4F * std::max(first, second);
}

}  // namespace pcl_copydetect
