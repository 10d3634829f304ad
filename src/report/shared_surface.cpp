#include "report/shared_surface.h"

#include <ranges>

#include "align/hypothesis.h"
#include "base/statistics.h"
#include "base/svd.h"

namespace pcl_copydetect::reports {
namespace {

/// Calls `meet` with each of the shape's samples and its closest point, as long as few enough lie on the other shape.
template <typename Meet>
void forSharedSamples(const Shape& shape, const Shape& other, const Pose& onto, float tolerance, const Meet& meet) {
  constexpr std::size_t kEnough = 300;
  std::size_t found = 0;
  // The witnesses favour detail, and the many samples find a small region.
  for (const auto* samples : {&shape.witnesses(), &shape.samples()}) {
    for (const SurfacePoint& sample : *samples) {
      if (found == kEnough) return;
      const std::optional<ClosestPoint> closest = other.closest(onto * sample.at, tolerance);
      // Surfaces that only cross are not shared.
      if (!closest || std::abs(closest->normal.dot((onto.linear() * sample.normal).normalized())) < 0.7F) continue;
      meet(sample, *closest);
      ++found;
    }
  }
}

/// Far from a region, two surfaces may still touch by luck.
void dropStrays(std::vector<Counterpart>& places) {
  Eigen::Vector3f mean = Eigen::Vector3f::Zero();
  for (const Counterpart& place : places) mean += place.on_model / static_cast<float>(places.size());
  const auto distance = [&](const Counterpart& place) { return (place.on_model - mean).norm(); };
  const float farthest = 2 * quantile(places | std::views::transform(distance) | std::ranges::to<std::vector>(), 0.9);
  std::erase_if(places, [&](const Counterpart& place) { return distance(place) > farthest; });
}

Overlap overlapOf(const Shape& model, const Shape& query, const Pose& pose, float tolerance) {
  std::vector<Counterpart> places;
  forSharedSamples(model, query, pose.inverse(), tolerance / scaleOf(pose),
                   [&](const SurfacePoint& own, const ClosestPoint& other) {
                     places.push_back({.on_model = own.at, .on_query = other.at, .normal = own.normal});
                   });
  forSharedSamples(query, model, pose, tolerance, [&](const SurfacePoint& own, const ClosestPoint& other) {
    places.push_back({.on_model = other.at, .on_query = own.at, .normal = other.normal});
  });
  dropStrays(places);
  return {.pose = pose, .places = std::move(places)};
}

/// Colours each place of one shape by where the landmarks near it lie on the model.
ColourField coloursByPlace(const Overlap& overlap, Eigen::Vector3f Counterpart::* side) {
  if (overlap.places.size() < 2) return [](const Eigen::Vector3f&) { return kPlain; };
  const Points landmarks = overlap.places | std::views::transform(side) | std::ranges::to<Points>();
  const std::vector<std::uint32_t> order = kdOrder(landmarks, kPointsPerLeaf);
  PointTree tree(reordered(landmarks, order));
  using Near = std::array<Neighbour, 6>;
  std::vector<float> gaps2;
  for (Near near{}; const Eigen::Vector3f& landmark : landmarks)
    gaps2.push_back(near[tree.nearest(landmark, kFarAway, near.data(), 3) - 1].distance2);
  return [tree = std::move(tree), places = reordered(overlap.places, order),
          reach2 = 2.5F * quantile(gaps2, 0.7)](const Eigen::Vector3f& point) -> Colour {
    Near near{};
    Eigen::Vector4f sum = Eigen::Vector4f::Zero();
    for (const Neighbour& landmark :
         std::span(near.data(), tree.nearest(point, std::sqrt(reach2), near.data(), near.size())))
      sum += std::pow(1 - landmark.distance2 / reach2, 4.0F) * places[landmark.index].on_model.homogeneous().eval();
    if (!(sum.w() > 0)) return kPlain;
    // Waves along the three axes, short enough to tell one leg from the next.
    const Colour waves = (sum.hnormalized().array() * Colour(2.2F, 3.5F, 5) + Colour(0, 2, 4)).sin();
    // They are kept saturated, since grey means no counterpart.
    const Colour hue = waves - waves.mean();
    return 170 + 20 * waves.mean() + 65 * hue / std::max(0.1F, hue.abs().maxCoeff());
  };
}

std::optional<std::array<Eigen::Vector3f, 3>> triangleAt(const Shape& mesh, const Eigen::Vector3f& point, float reach) {
  const std::optional<TriangleHit> hit = mesh.tree().closest(point, reach);
  if (!hit) return std::nullopt;
  const Eigen::Vector3f corner = laneOf(hit->leaf->corner, hit->lane);
  return {{corner, corner + laneOf(hit->leaf->edge1, hit->lane), corner + laneOf(hit->leaf->edge2, hit->lane)}};
}

}  // namespace

Colour colourOfRegion(std::size_t region) {
  // After Okabe and Ito.
  const std::array<Colour, 6> colours{
      {{62, 192, 168}, {240, 165, 30}, {86, 170, 235}, {215, 125, 175}, {232, 220, 80}, {220, 100, 40}}};
  return colours[region % colours.size()];
}

SharedSurface::SharedSurface(const Shape& model, const Shape& query, const std::vector<Eigen::Affine3d>& transforms,
                             double tolerance)
    : model_(model),
      query_(query),
      tolerance_(static_cast<float>(tolerance) * unitOf(poseOf(model, query, transforms.at(0)))),
      regions_(transforms.size()) {
  parallelFor(2, [&](std::size_t i) {
    const Shape& shape = i == 0 ? model : query;
    shape.witnesses();
    if (shape.isMesh()) shape.tree();
  });
  parallelFor(transforms.size(), [&](std::size_t i) {
    regions_[i] = overlapOf(model, query, poseOf(model, query, transforms[i]), tolerance_);
  });
}

SharedSurface::SharedSurface(const Shape& model, const Shape& query, const Match& deformed)
    : model_(model), query_(query) {
  // Smoothing moves a surface much farther than the tolerance.
  constexpr float kFarthest = 0.15F;
  const Pose pose = poseOf(model, query, deformed.transform);
  Overlap& overlap =
      regions_.emplace_back(deformed.landmarks.empty() ? overlapOf(model, query, pose, kFarthest * unitOf(pose))
                                                       : Overlap{.pose = pose, .places = {}});
  for (const Landmark& landmark : deformed.landmarks) {
    const Eigen::Vector3f on_model = (model.frame().outward().inverse() * landmark.model).cast<float>();
    if (const std::optional<ClosestPoint> closest = model.closest(on_model, kFarthest)) {
      overlap.places.push_back({.on_model = closest->at,
                                .on_query = (query.frame().outward().inverse() * landmark.query).cast<float>(),
                                .normal = closest->normal});
    }
  }
  overlap.deformed = true;
  // The reader must see the stretch, which the transform would take out.
  overlap.pose.linear() = scaleOf(pose) * Svd(pose.linear().cast<double>()).turn().cast<float>();
}

std::array<ColourField, 2> SharedSurface::colours(std::optional<std::size_t> region) const {
  if (regions_[0].deformed)
    return {coloursByPlace(regions_[0], &Counterpart::on_model), coloursByPlace(regions_[0], &Counterpart::on_query)};
  struct Reach {
    Pose onto;
    float tolerance;
    Colour colour;
  };
  std::vector<Reach> of_model, of_query;
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    if (region.value_or(i) != i) continue;
    const Pose& pose = regions_[i].pose;
    of_model.push_back({pose.inverse(), tolerance_ / scaleOf(pose), colourOfRegion(i)});
    of_query.push_back({pose, tolerance_, colourOfRegion(i)});
  }
  const auto field = [](const Shape& other, const std::vector<Reach>& reaches) -> ColourField {
    return [&other, reaches](const Eigen::Vector3f& point) {
      for (const Reach& reach : reaches) {
        if (other.closest(reach.onto * point, reach.tolerance)) return reach.colour;
      }
      return kPlain;
    };
  };
  return {field(query_, of_model), field(model_, of_query)};
}

bool SharedSurface::haveOneTriangleAt(const Eigen::Vector3f& on_model, const Pose& pose) const {
  const auto own = triangleAt(model_, on_model, tolerance_);
  if (!own) return false;
  const auto& [a, b, c] = *own;
  const auto other = triangleAt(query_, pose.inverse() * ((a + b + c) / 3), tolerance_ / scaleOf(pose));
  // Two fine meshes of one surface have all their corners within the tolerance, so the triangle's size counts too.
  const float near = std::min(tolerance_, 0.04F * ((b - a).norm() + (c - b).norm() + (a - c).norm()));
  return other &&
         std::ranges::is_permutation(
             *own, *other, [&](const Eigen::Vector3f& x, const Eigen::Vector3f& y) { return (x - y).norm() < near; },
             {}, [&](const Eigen::Vector3f& corner) -> Eigen::Vector3f { return pose * corner; });
}

std::optional<float> SharedSurface::shareOfSameTriangles() const {
  if (!model_.isMesh() || !query_.isMesh() || regions_[0].deformed) return std::nullopt;
  std::size_t same = 0, all = 0;
  for (const Overlap& region : regions_) {
    all += region.places.size();
    for (const Counterpart& place : region.places) same += haveOneTriangleAt(place.on_model, region.pose) ? 1 : 0;
  }
  return shareOf(same, all);
}

}  // namespace pcl_copydetect::reports
