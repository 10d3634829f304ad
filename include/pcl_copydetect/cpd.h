#pragma once

#include <pcl_copydetect/progress.h>

#include <Eigen/Geometry>
#include <Eigen/SparseCore>
#include <functional>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

// Coherent Point Drift (Myronenko and Song, 2010) on plain points: rigid with scale, affine and non-rigid. The classes
// in coherent_point_drift.h are the same behind PCL's interface.
namespace [[gnu::visibility("default")]] pcl_copydetect {

enum class CpdModel { kRigid, kAffine, kNonrigid };

struct CpdCorrespondence {
  std::size_t source = 0;
  std::size_t target = 0;
  float probability = 0;
};

/// Further reasons to stop, as pcl::IterativeClosestPoint has them. The defaults are never met.
struct CpdEpsilons {
  /// A step's squared translation is at most this, and the cosine of its turn is at least that.
  double translation2 = -1, rotation_cosine = 1;
  /// The mean squared distance between corresponding points changes by less than this share.
  double fitness = -1;
};

struct CpdOptions {
  /// The share of the target that is expected to be outliers: w in the equations, from 0 up to but excluding 1.
  double outlier_weight = 0.1;
  /// Bounds on the scale from source to target; equal bounds fix it. With both 0, the scale stays within a factor of
  /// ten of the ratio of the clouds' sizes, so that the source cannot shrink to a point.
  double min_scale = 0;
  double max_scale = 0;
  /// Where to start: a similarity from source to target. Without one, the centroids and sizes are made to agree,
  /// and a robust registration also tries the clouds as they lie.
  std::optional<Eigen::Affine3d> guess;
  int max_iterations = 300;
  /// Stop when a step changes sigma, and moves the points, by less than this share of sigma.
  double tolerance = 2e-3;
  /// Use coarse levels while sigma is large, and extrapolate steps. Without, each iteration is the textbook one.
  bool accelerate = true;
  Progress progress;

  CpdModel model = CpdModel::kRigid;
  /// Ignore points that lie absurdly far off. For the rigid model, also keep a start that fits, and allow for clouds
  /// that overlap only in part. It needs `accelerate`. Without, the result is the one that the equations give.
  bool robust = true;
  /// Of the non-rigid model, in the source's radius: the width of its kernel, and the weight of smoothness.
  double beta = 2, lambda = 2;
  CpdEpsilons epsilons;
  /// Points that are farther apart, in the target's units, never correspond. Only for a robust rigid registration.
  double max_distance = std::numeric_limits<double>::infinity();
  /// Removes unwanted pairs from those of a step, under the transform so far. Only for a robust rigid registration.
  std::function<void(std::vector<CpdCorrespondence>&, const Eigen::Affine3d&)> reject;
};

enum class CpdStop {
  kConverged,
  kExactFit,        ///< sigma reached the limit of the arithmetic: the points coincide
  kIterationLimit,  ///< max_iterations came first
  kNoOverlap,       ///< every target point was taken for an outlier
};

std::string_view toString(CpdStop stop);

/// A smooth displacement: a sum of Gaussians, one around each centre.
struct CpdField {
  /// In the source's coordinates.
  std::vector<Eigen::Vector3d> centres;
  double width = 1;
  /// In the target's units.
  std::vector<Eigen::Vector3d> weights;
};

struct CpdResult {
  /// From source to target, the guess included. The non-rigid model adds `field` to it.
  Eigen::Affine3d transform = Eigen::Affine3d::Identity();
  double scale = 1;
  /// The Gaussians' standard deviation, in the target's units.
  double sigma = 0;
  int iterations = 0;
  CpdStop stop = CpdStop::kConverged;
  CpdField field;

  /// Where the registration takes these points, which may be any in the source's coordinates.
  std::vector<Eigen::Vector3d> apply(const std::vector<Eigen::Vector3d>& points) const;
  /// The derivative of apply() at a point. Its inverse transpose carries normals.
  Eigen::Matrix3d derivativeAt(const Eigen::Vector3d& point) const;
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

/// For each source point that has one, the target point with the largest entry in its row of P. P is not stored.
std::vector<CpdCorrespondence> cpdCorrespondences(const std::vector<Eigen::Vector3d>& source,
                                                  const std::vector<Eigen::Vector3d>& target, const CpdResult& result,
                                                  double outlier_weight = CpdOptions().outlier_weight);

}  // namespace pcl_copydetect
