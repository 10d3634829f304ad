#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

// Downsampling by hierarchical expectation maximisation (Preiner and others, 2014) on plain points. HemDownsample is
// the same behind PCL's interface.
namespace [[gnu::visibility("default")]] pcl_copydetect {

struct HemOptions {
  /// Each level keeps a third of the Gaussians, and those that none of them can absorb.
  int levels = 3;
  /// A Gaussian may merge into another when their Kullback-Leibler divergence is at most alpha^2 / 2.
  double alpha = 4;
  std::uint64_t seed = 0;
};

struct HemPoint {
  Eigen::Vector3d at;
  /// How many of the input's points it stands for.
  double weight;
  /// The index of the input point that it grew from.
  std::size_t origin;
};

/// The total weight and the weighted mean are those of the finite input points. Throws Error on a bad option.
std::vector<HemPoint> downsampleByHem(const std::vector<Eigen::Vector3d>& points, const HemOptions& options = {});

}  // namespace pcl_copydetect
