#pragma once

#include <pcl_copydetect/progress.h>

#include <Eigen/Geometry>
#include <Eigen/SparseCore>
#include <optional>
#include <string_view>
#include <vector>

// Rigid Coherent Point Drift with scale (Myronenko and Song, 2010) on plain points. CoherentPointDrift is the same
// behind PCL's interface.
namespace pcl_copydetect {

struct CpdOptions {
  /// The share of the target that is expected to be outliers: w in the equations, from 0 up to but excluding 1.
  double outlier_weight = 0.1;
  /// Bounds on the scale from source to target; equal bounds fix it. With both 0, the scale stays within a factor of
  /// ten of the ratio of the clouds' sizes, so that the source cannot shrink to a point.
  double min_scale = 0;
  double max_scale = 0;
  /// Where to start: a similarity from source to target. Without one, the centroids and sizes are made to agree.
  std::optional<Eigen::Affine3d> guess;
  int max_iterations = 300;
  /// Stop when a step changes sigma, and moves the points, by less than this share of sigma.
  double tolerance = 2e-3;
  /// Use coarse levels while sigma is large, and extrapolate steps. Without, each iteration is the textbook one.
  bool accelerate = true;
  Progress progress;
};

enum class CpdStop {
  kConverged,
  kExactFit,        ///< sigma reached the limit of the arithmetic: the points coincide
  kIterationLimit,  ///< max_iterations came first
  kNoOverlap,       ///< every target point was taken for an outlier
};

std::string_view toString(CpdStop stop);

struct CpdResult {
  /// From source to target, the guess included.
  Eigen::Affine3d transform = Eigen::Affine3d::Identity();
  double scale = 1;
  /// The Gaussians' standard deviation, in the target's units.
  double sigma = 0;
  int iterations = 0;
  CpdStop stop = CpdStop::kConverged;
};

/// Moves `source` (the Gaussians' centres, Y) onto `target` (X). Points that are not finite are ignored.
/// Throws Error if a cloud has no extent or an option is out of range.
CpdResult alignByCpd(const std::vector<Eigen::Vector3d>& source, const std::vector<Eigen::Vector3d>& target,
                     const CpdOptions& options = {});

/// The matrix P: entry (m, n) is the probability that source point m gave rise to target point n. Entries under a
/// ten-thousandth of their column's largest may be left out. Throws Error past a billion entries.
Eigen::SparseMatrix<float> cpdProbabilities(const std::vector<Eigen::Vector3d>& source,
                                            const std::vector<Eigen::Vector3d>& target, const CpdResult& result,
                                            double outlier_weight = CpdOptions().outlier_weight);

struct CpdCorrespondence {
  std::size_t source = 0;
  std::size_t target = 0;
  float probability = 0;
};

/// For each source point that has one, the target point with the largest entry in its row of P. P is not stored.
std::vector<CpdCorrespondence> cpdCorrespondences(const std::vector<Eigen::Vector3d>& source,
                                                  const std::vector<Eigen::Vector3d>& target, const CpdResult& result,
                                                  double outlier_weight = CpdOptions().outlier_weight);

}  // namespace pcl_copydetect
