#include "align/rod.h"

#include <Eigen/Dense>

#include "align/point_pairs.h"
#include "align/refine.h"
#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

using Eigen::Vector3f;

/// Median gaps: from which nodes are worth polishing, at which polishing gives up, and at which it has succeeded.
constexpr float kNearGap = 0.025F, kHopelessGap = 0.008F, kCloseGap = 0.005F;
constexpr int kFreedoms = 16;
using Change = Eigen::Matrix<float, kFreedoms, 1>;

/// A point of the straight shape, and the plane that it should be taken to.
struct Target {
  Vector3f point, image, normal;
  float weight;
};

Rod changed(Rod rod, const Change& change) {
  const Eigen::Quaternionf turn(1, change[0] / 2, change[1] / 2, change[2] / 2);
  rod.pose =
      rod.pose * Eigen::Translation3f(change.segment<3>(3)) * turn.normalized() * Eigen::Scaling(std::exp(change[6]));
  rod.turn += change.segment<3>(7);
  rod.drift += change.segment<3>(10);
  rod.taper += change[13];
  const Vector3f side = rod.axis.unitOrthogonal();
  rod.axis = (rod.axis + change[14] * side + change[15] * rod.axis.cross(side)).normalized();
  return rod;
}

/// One Gauss-Newton step. `slide` weighs the gaps within the planes against those across them.
Rod stepped(const Rod& rod, const std::vector<Target>& targets, float slide) {
  constexpr float kNudge = 2e-3F;
  std::array<Rod, kFreedoms> nudged;
  for (int k = 0; k < kFreedoms; ++k) nudged[k] = changed(rod, kNudge * Change::Unit(k));
  Eigen::Matrix<float, Eigen::Dynamic, kFreedoms + 1> rows((slide > 0 ? 3 : 1) * targets.size(), kFreedoms + 1);
  Eigen::Index next = 0;
  for (const Target& target : targets) {
    const Vector3f image = rod(target.point);
    Eigen::Matrix<float, 3, kFreedoms + 1> own;
    for (int k = 0; k < kFreedoms; ++k) own.col(k) = (nudged[k](target.point) - image) / kNudge;
    own.col(kFreedoms) = target.image - image;
    own *= std::sqrt(target.weight);
    rows.row(next++) = target.normal.transpose() * own;
    if (slide == 0) continue;
    const Vector3f side = slide * target.normal.unitOrthogonal();
    rows.row(next++) = side.transpose() * own;
    rows.row(next++) = target.normal.cross(side).transpose() * own;
  }
  const Eigen::MatrixXf sums = rows.transpose() * rows;
  Eigen::MatrixXf damped = sums.topLeftCorner(kFreedoms, kFreedoms);
  damped.diagonal().array() += 1e-5F * damped.trace() + 1e-12F;
  const Change change = damped.llt().solve(sums.col(kFreedoms).head(kFreedoms));
  return change.allFinite() ? changed(rod, change / std::max(1.0F, 2 * change.norm())) : rod;
}

struct Trial {
  Rod rod;
  /// The median gap across the planes, in the straight shape's frame.
  float gap = INFINITY;

  void improve(std::vector<Target> targets, int steps) {
    for (int step = 0;; ++step) {
      std::vector<float> gaps, heights;
      for (const Target& target : targets) {
        const Vector3f offset = rod(target.point) - target.image;
        gaps.push_back(offset.norm());
        heights.push_back(std::abs(offset.dot(target.normal)));
      }
      gap = quantile(heights, 0.6) / scaleOf(rod.pose);
      if (step == steps) return;
      const float usual = 2 * quantile(gaps, 0.5) + 1e-6F;
      for (std::size_t i = 0; i < targets.size(); ++i) targets[i].weight = 1 / (1 + std::pow(gaps[i] / usual, 2.0F));
      rod = stepped(rod, targets, 0.3F);
    }
  }
};

/// From the nodes' places alone. The axis is tried along each principal axis.
Trial fittedToNodes(const Deformation& deformation, bool backward) {
  constexpr std::size_t kMostNodes = 64;
  std::vector<Target> targets;
  PointPairs pairs;
  for (const std::uint32_t i : spreadOrder(deformation.fits.size())) {
    if (deformation.fits[i].misfit > 0.5F || targets.size() == kMostNodes) continue;
    const Neighbourhood& node = deformation.nodes()[i];
    const Vector3f normal = laneOf(node.samples[0].normal, 0), image = deformation.imageOf(i);
    targets.push_back(backward ? Target{image, node.centre, normal, 1}
                               : Target{node.centre, image, deformation.fits[i].turn * normal, 1});
    pairs.add(targets.back().point, targets.back().image);
  }
  Trial best;
  for (int axis = 0; axis < 3 && targets.size() >= kFreedoms; ++axis) {
    Trial trial;
    trial.rod.axis = Vector3f::Unit(axis);
    trial.rod.pose = Pose(pairs.similarity().cast<float>());
    trial.improve(targets, 3);
    if (trial.gap < best.gap) best = trial;
  }
  if (best.gap < 0.1F) best.improve(targets, 4);
  return best;
}

/// By closest points, which know more than the nodes do.
Trial polished(Trial trial, const Shape& straight, const Shape& other) {
  constexpr std::size_t kSamples = 256;
  const float scale = scaleOf(trial.rod.pose);
  float max_distance = std::max(0.03F, 5 * trial.gap) * scale;
  for (int step = 0; step < 8; ++step) {
    std::vector<Target> targets;
    std::vector<float> distances;
    for (std::size_t i = 0; i < std::min(kSamples, straight.samples().size()); ++i) {
      const Vector3f& point = straight.samples()[i].at;
      const std::optional<ClosestPoint> closest = other.closest(trial.rod(point), max_distance);
      if (!closest) continue;
      targets.push_back({point, closest->at, closest->normal, tukeyWeight(closest->distance, max_distance)});
      distances.push_back(closest->distance);
    }
    trial.gap = quantile(distances, 0.5) / scale;
    if (step >= 3 && trial.gap > kHopelessGap) break;
    trial.rod = stepped(trial.rod, targets, 0);
    max_distance = std::min(max_distance, std::max(6 * trial.gap * scale, max_distance / 2));
  }
  return trial;
}

}  // namespace

Vector3f Rod::carried(const Vector3f& point, float length) const {
  const Vector3f angle = length * turn, shift = length * (axis + drift);
  // Rodrigues' factors, by their series, which are good to half a turn.
  const float a2 = angle.squaredNorm();
  const float third = (1 - a2 / 20 * (1 - a2 / 42 * (1 - a2 / 72 * (1 - a2 / 110)))) / 6;
  const float second = (1 - a2 / 12 * (1 - a2 / 30 * (1 - a2 / 56 * (1 - a2 / 90)))) / 2, first = 1 - a2 * third;
  return point + shift + angle.cross(first * point + second * shift + angle.cross(second * point + third * shift));
}

Vector3f Rod::operator()(const Vector3f& point) const {
  const float length = axis.dot(point);
  return pose * carried((1 + taper * length) * (point - length * axis), length);
}

Vector3f Rod::straightened(const Vector3f& image) const {
  const Vector3f point = pose.inverse() * image;
  // Newton's method finds the slice that the point lies in.
  float length = axis.dot(point);
  Vector3f across = carried(point, -length);
  for (int step = 0; step < 8 && std::abs(axis.dot(across)) > 1e-6F; ++step) {
    length += axis.dot(across) / std::max(0.2F, axis.dot(turn.cross(across) + axis + drift));
    across = carried(point, -length);
  }
  return length * axis + across / std::max(0.05F, 1 + taper * length);
}

std::optional<RodFit> fitRod(const Deformation& deformation) {
  std::array<Trial, 2> trials{fittedToNodes(deformation, false), fittedToNodes(deformation, true)};
  const float least = std::min(trials[0].gap, trials[1].gap);
  const std::array<const Shape*, 2> shapes{deformation.from, deformation.onto};
  for (std::size_t i = 0; i < 2; ++i) {
    const bool is_near = trials[i].gap < std::min(kNearGap, 2 * least);
    trials[i] = is_near ? polished(trials[i], *shapes[i], *shapes[1 - i]) : Trial();
  }
  const bool backward = trials[1].gap < trials[0].gap;
  const Trial& best = trials[backward ? 1 : 0];
  return best.gap < kCloseGap ? std::optional(RodFit{best.rod, backward}) : std::nullopt;
}

}  // namespace pcl_copydetect
