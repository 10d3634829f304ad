#include "report/places.h"

#include "align/hypothesis.h"
#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

/// Waves along the three axes, short enough to tell one leg from the next.
Eigen::Array3f colourAt(const Eigen::Vector3f& place) {
  return 150 + 100 * (place.array() * Eigen::Array3f(2.2F, 3.5F, 5) + Eigen::Array3f(0, 2, 4)).sin();
}

}  // namespace

PlaceColours::PlaceColours(const Shape& model, const Shape& query, const Match& match) {
  for (const Landmark& landmark : match.landmarks) {
    of_model_.emplace_back((model.frame().outward().inverse() * landmark.model).cast<float>());
    of_query_.emplace_back((query.frame().outward().inverse() * landmark.query).cast<float>());
  }
  if (!match.landmarks.empty()) return;
  // Smoothing moves a surface much farther than the tolerance.
  constexpr float kFarthest = 0.15F;
  const Pose pose = poseOf(model, query, match.transform);
  for (std::size_t i = 0; i < std::min<std::size_t>(400, query.samples().size()); ++i) {
    if (const std::optional<ClosestPoint> closest = model.closest(pose * query.samples()[i].at, kFarthest)) {
      of_model_.push_back(closest->at);
      of_query_.push_back(query.samples()[i].at);
    }
  }
}

std::vector<std::uint8_t> PlaceColours::coloursOf(const Points& points, const Points& landmarks) const {
  constexpr std::uint8_t kGrey = 190;
  std::vector<std::uint8_t> colours(3 * points.size(), kGrey);
  if (landmarks.size() < 2) return colours;
  const std::vector<std::uint32_t> order = kdOrder(landmarks, kPointsPerLeaf);
  const PointTree tree(reordered(landmarks, order));
  std::array<Neighbour, 6> near{};
  std::vector<float> gaps2;
  for (const Eigen::Vector3f& landmark : landmarks)
    gaps2.push_back(near[tree.nearest(landmark, kFarAway, near.data(), 3) - 1].distance2);
  const float reach2 = 2.5F * quantile(gaps2, 0.7);
  for (std::size_t i = 0; i < points.size(); ++i) {
    Eigen::Vector4f sum = Eigen::Vector4f::Zero();
    for (std::size_t k = 0, count = tree.nearest(points[i], std::sqrt(reach2), near.data(), near.size()); k < count;
         ++k)
      sum += std::pow(1 - near[k].distance2 / reach2, 4.0F) * of_model_[order[near[k].index]].homogeneous().eval();
    if (sum.w() > 0)
      Eigen::Array<std::uint8_t, 3, 1>::Map(&colours[3 * i]) = colourAt(sum.hnormalized()).cast<std::uint8_t>();
  }
  return colours;
}

}  // namespace pcl_copydetect
