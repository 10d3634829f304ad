#include "align/deformation.h"

#include "align/correspondences.h"
#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

/// The nodes that have a place, as seen from `from`, or `back` from the other shape.
class PlacedNodes {
 public:
  PlacedNodes(const Deformation& deformation, bool back)
      : reach_(1.5F * deformation.from->graph().spacing() * (back ? deformation.scale : 1)) {
    Points places;
    for (std::size_t i = 0; i < deformation.fits.size(); ++i) {
      if (!deformation.fits[i].isPlaced()) continue;
      places.push_back(back ? deformation.imageOf(i) : deformation.nodes()[i].centre);
      poses_.push_back(back ? deformation.fits[i].pose.inverse() : deformation.fits[i].pose);
    }
    const std::vector<std::uint32_t> order = kdOrder(places, kPointsPerLeaf);
    poses_ = reordered(poses_, order);
    places_ = PointTree(reordered(places, order));
  }

  /// Up to three, towards the other shape, the nearest first.
  std::vector<Pose> posesNear(const Eigen::Vector3f& place, std::size_t count) const {
    std::array<Neighbour, 3> near{};
    std::vector<Pose> poses(places_.nearest(place, reach_, near.data(), count));
    for (std::size_t i = 0; i < poses.size(); ++i) poses[i] = poses_[near[i].index];
    return poses;
  }

 private:
  float reach_;
  PointTree places_;
  std::vector<Pose> poses_;
};

}  // namespace

Eigen::Array2f Deformation::shares() const {
  float total = 0;
  for (const NodeFit& fit : fits) total += (1 - fit.misfit) * (1 - fit.misfit);
  return (shareOf(total, fits.size()) * Eigen::Array2f(1, scale * scale * from->area() / onto->area())).min(1);
}

void Deformation::unfold() {
  std::vector<float> merits;
  for (const NodeFit& fit : fits) merits.push_back(-fit.misfit);
  std::vector<std::pair<Eigen::Vector3f, Eigen::Vector3f>> kept;
  for (const std::uint32_t i : bestOf(merits, merits.size())) {
    if (!fits[i].isPlaced()) break;
    const Eigen::Vector3f centre = nodes()[i].centre, image = imageOf(i);
    const float near2 = std::pow(0.7F * from->graph().spacing() * scale, 2.0F);
    const auto is_rival = [&](const auto& other) {
      const float gap2 = (other.second - image).squaredNorm();
      return gap2 < near2 && 5 * gap2 < scale * scale * (other.first - centre).squaredNorm();
    };
    std::any_of(kept.begin(), kept.end(), is_rival) ? void(fits[i].misfit = 1) : void(kept.emplace_back(centre, image));
  }
  std::vector<float> scales;
  for (const NodeFit& fit : fits) {
    if (fit.isPlaced()) scales.push_back(scaleOf(fit.pose));
  }
  if (!scales.empty()) scale = quantile(scales, 0.5);
}

void Deformation::polish() {
  parallelFor(fits.size(), [&](std::size_t i) {
    LocalPose& local = fits[i];
    if (fits[i].isPlaced()) local = fitted(nodes()[i], *onto, local, {local.stretch(), 0.5F}, Closest::kExact);
  });
}

std::array<std::vector<float>, 2> Deformation::residuals(float max_distance) const {
  const std::array<PlacedNodes, 2> sides{PlacedNodes(*this, false), PlacedNodes(*this, true)};
  std::array<std::vector<float>, 2> both;
  parallelFor(2, [&](std::size_t back) {
    const Shape &own = back != 0 ? *onto : *from, &other = back != 0 ? *from : *onto;
    const float unit = back != 0 ? scale : 1, farthest = from->graph().spacing() * unit;
    for (const SurfacePoint& witness : own.witnesses()) {
      float& least = both[back].emplace_back(INFINITY);
      for (const Pose& pose : sides[back].posesNear(witness.at, 3)) {
        const Eigen::Vector3f image = pose * witness.at;
        // Past a cut, nodes slide back onto what is left. The way back from there leads elsewhere.
        const std::vector<Pose> home = sides[1 - back].posesNear(image, 1);
        if (home.empty() || (home[0] * image - witness.at).norm() > farthest) continue;
        least = std::min(least, Corresponder(own, other, pose, max_distance * unit)(witness).residual / unit);
      }
    }
  });
  return both;
}

}  // namespace pcl_copydetect
