#pragma once

#include "align/point_to_plane_kernels.h"
#include "align/pose.h"
#include "shape/shape.h"

namespace pcl_copydetect {

enum class Freedom { kRigid, kSimilarity, kStretch, kReproportion };

/// The longest a stretch may make one axis against another. Past the first bound, a copy counts as deformed.
constexpr float kMostStretch = 1.32F, kMostReproportion = 2.2F;

/// Point-to-plane residuals, summed into a Gauss-Newton step.
class PointToPlaneSystem {
 public:
  PointToPlaneSystem(Eigen::Vector3f centre, Freedom freedom) : centre_(std::move(centre)), freedom_(freedom) {
    blocks_.reserve(24);
  }

  /// The moving surface lies `gap` along `normal` from where it should be, at the place `at`.
  void add(const Eigen::Vector3f& at, const Eigen::Vector3f& normal, float gap, float weight) {
    ResidualBlock& block = count_ % kResidualsPerBlock == 0 ? blocks_.emplace_back() : blocks_.back();
    setLane(block.lever, count_, at - centre_);
    setLane(block.normal, count_, normal);
    block.gap[count_ % kResidualsPerBlock] = gap;
    block.weight[count_++ % kResidualsPerBlock] = weight;
  }

  /// Sixteen at once, to be filled by the caller, with levers from centre(). Not to be mixed with add().
  ResidualBlock& addBlock() { return blocks_.emplace_back(); }
  const Eigen::Vector3f& centre() const { return centre_; }

  /// The motion that closes the gaps best. Directions in which the surfaces can slide are left alone.
  Pose step() const;

 private:
  Eigen::Vector3f centre_;
  Freedom freedom_;
  std::vector<ResidualBlock> blocks_;
  std::size_t count_ = 0;
};

/// Tukey's weight: 1 at no distance and 0 from `max_distance` on.
inline float tukeyWeight(float distance, float max_distance) {
  const float fall = std::max(0.0F, 1 - distance * distance / (max_distance * max_distance));
  return fall * fall;
}

/// The same for a block's closest points.
inline auto tukeyWeights(const ClosestBlock& closest, float max_distance) {
  return (1 - (lanes(closest.distance) / max_distance).min(1).square()).square();
}

/// How to refine a pose, as in Refinement::rough().on(48).times(4).within(0.25F).
struct Refinement {
  /// By the grid's closest points, or by exact ones.
  static constexpr Refinement rough() { return {false}; }
  static constexpr Refinement precise() { return {true}; }

  /// A multiple of 16 samples, up to 512.
  constexpr Refinement on(std::size_t count) const { return {exact, count, steps, max_distance, freedom}; }
  constexpr Refinement times(int count) const { return {exact, samples, count, max_distance, freedom}; }
  /// The correspondence distance at first, in the smaller shape's radius. It narrows as the surfaces meet.
  constexpr Refinement within(float distance) const { return {exact, samples, steps, distance, freedom}; }
  constexpr Refinement with(Freedom kind) const { return {exact, samples, steps, max_distance, kind}; }

  bool exact;
  std::size_t samples = 0;
  int steps = 0;
  float max_distance = 0;
  Freedom freedom = Freedom::kSimilarity;
};

/// Moves the query onto the model by correspondences in both directions, so that neither can shrink into the other.
Pose refine(const Shape& model, const Shape& query, Pose pose, const Refinement& how);

/// How well a pose lays the smaller shape on the larger, from 0 to 1, plus a bonus for covering the larger too. It
/// gives up, with 0, once it can hardly reach `to_beat`.
float roughFit(const Shape& model, const Shape& query, const Pose& pose, std::size_t samples, float max_distance,
               float to_beat = 0);

}  // namespace pcl_copydetect
