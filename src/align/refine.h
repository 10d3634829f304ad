#pragma once

#include "align/pose.h"
#include "align/pull_kernels.h"
#include "shape/shape.h"

namespace pcl_copydetect {

enum class Freedom { kRigid, kSimilarity, kStretch };

/// The longest a stretch may make one axis against another.
constexpr float kMostStretch = 1.32F;

/// Pulls that one surface exerts on another, summed into a Gauss-Newton step on point-to-plane distances.
class PullSum {
 public:
  PullSum(Eigen::Vector3f centre, Freedom freedom) : centre_(std::move(centre)), freedom_(freedom) {
    blocks_.reserve(24);
  }

  /// The moving surface lies `gap` along `normal` from where it should be, at the place `at`.
  void add(const Eigen::Vector3f& at, const Eigen::Vector3f& normal, float gap, float weight) {
    PullBlock& block = count_ % kPullsPerBlock == 0 ? blocks_.emplace_back() : blocks_.back();
    setLane(block.lever, count_, at - centre_);
    setLane(block.normal, count_, normal);
    block.gap[count_ % kPullsPerBlock] = gap;
    block.weight[count_++ % kPullsPerBlock] = weight;
  }

  /// The motion that closes the gaps best. Directions in which the surfaces can slide are left alone.
  Pose step() const;

 private:
  Eigen::Vector3f centre_;
  Freedom freedom_;
  std::vector<PullBlock> blocks_;
  std::size_t count_ = 0;
};

/// Tukey's weight: 1 at no distance and 0 from `reach` on.
inline float pullWeight(float distance, float reach) {
  const float fall = std::max(0.0F, 1 - distance * distance / (reach * reach));
  return fall * fall;
}

struct Refinement {
  /// Exact distances, or the grid's rough ones.
  bool exact;
  /// A multiple of 16, up to 512.
  std::size_t samples;
  int steps;
  /// How far surfaces pull on each other at first. It narrows as they meet.
  float reach;
  Freedom freedom = Freedom::kSimilarity;
};

/// Moves the query onto the model with pulls in both directions, so that neither can shrink into the other.
Pose refine(const Shape& model, const Shape& query, Pose pose, const Refinement& how);

/// How well a pose lays the smaller shape on the larger, from 0 to 1, plus a bonus for covering the larger too. It
/// gives up, with 0, once it can hardly reach `to_beat`.
float roughFit(const Shape& model, const Shape& query, const Pose& pose, std::size_t samples, float reach,
               float to_beat = 0);

}  // namespace pcl_copydetect
