#pragma once

#include "align/cpd/problem.h"
#include "base/parallel.h"

namespace pcl_copydetect {

/// How well a pose lays two clouds on each other.
struct Agreement {
  /// The share of the source, and of the target, that lies on the other to within its noise.
  Eigen::Array2f shares;
  /// Of the points that come near, the share that lies so. It is high where clouds overlap, and low where they cross.
  float sharpness;
};

/// Robust point-to-plane steps in both directions. CPD's Gaussians pull a cloud's edge towards whatever the other has
/// beyond it; a plane lets that slide.
class SurfaceFit {
 public:
  /// The problem must outlive this.
  explicit SurfaceFit(const CpdProblem& problem) : problem_(problem) {}

  /// Whether each cloud is about as near to the other's points as to its own, on levels of up to that many points.
  bool coincide(const Eigen::Affine3d& pose, std::size_t most_points) const;

  /// Goes on with a run: roughly on a few samples, or exactly on more.
  CpdRun roughly(CpdRun run) const;
  CpdRun exactly(CpdRun run) const;

  Agreement agreementAt(const Eigen::Affine3d& pose) const;

 private:
  struct Sample {
    /// In the outline.
    std::uint32_t index;
    Eigen::Vector3f normal;
    /// From 0 on a clean surface to 1 where the neighbours fill a volume, and a plane says nothing.
    float roundness;
  };
  /// A cloud at a level that is coarse enough to have normals through its noise.
  struct Outline {
    std::size_t level;
    std::vector<Sample> samples;
    float spacing, thickness;
  };
  struct Pair;

  const CpdCloud& cloud(std::size_t side) const { return side == 0 ? problem_.source : problem_.target; }
  const Outline& outline(std::size_t side) const;
  std::vector<Pair> pairsFrom(std::size_t side, const Eigen::Affine3d& pose, float max_distance, bool exact) const;
  void reject(std::vector<Pair>& pairs, const Eigen::Affine3d& pose) const;
  Eigen::Affine3d stepped(const Eigen::Affine3d& pose, const std::vector<Pair>& pairs, float max_distance,
                          bool may_scale) const;
  /// The scale is left alone until the run `is_near` its end.
  CpdRun iterate(CpdRun run, bool exact, bool is_near) const;

  const CpdProblem& problem_;
  std::array<Lazy<Outline>, 2> outlines_;
};

}  // namespace pcl_copydetect
