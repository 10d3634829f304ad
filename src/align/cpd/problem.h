#pragma once

#include "align/cpd/expectation.h"

namespace pcl_copydetect {

struct ScaleRange {
  double low, high;
  double clamp(double scale) const { return std::clamp(scale, low, high); }
};

/// Two clouds to register. Poses lead from the one's normalised frame to the other's.
struct CpdProblem {
  CpdProblem(const CpdCloud& from, const CpdCloud& onto, const CpdOptions& settings);

  /// The nearest pose to a transform between the inputs that is a similarity with a scale in range.
  Eigen::Affine3d poseOf(const Eigen::Affine3d& transform) const;
  Eigen::Affine3d transformOf(const Eigen::Affine3d& pose) const {
    return target.toInput() * pose * source.toInput().inverse();
  }
  /// The guess; or without one, the centroids and sizes in agreement.
  Eigen::Affine3d start() const;
  double outlierTermAt(double sigma2) const {
    return outlierTerm(sigma2, options.outlier_weight, source.size(), target.size());
  }
  /// The negative log-likelihood for each target point, from the E-step's sum over all of them.
  double meanCost(double sum, double sigma2) const {
    return sum / static_cast<double>(target.size()) + 1.5 * std::log(sigma2);
  }
  /// Throws Cancelled if the callback says so.
  void report(int iterations) const;

  const CpdCloud& source;
  const CpdCloud& target;
  const CpdOptions& options;
  ScaleRange range;
};

/// Gaussians as wide as the mean distance over all pairs.
Mixture widestMixture(const Eigen::Affine3d& pose);

/// How a run ended.
struct CpdRun {
  Mixture mixture;
  int iterations = 0;
  CpdStop stop = CpdStop::kIterationLimit;
};

CpdResult resultOf(const CpdProblem& problem, const CpdRun& run);

/// Watches one run's steps for the caller's epsilons.
class EpsilonWatch {
 public:
  /// `mean_distance2` is between corresponding points, in any unit.
  bool areMet(const CpdProblem& problem, const Eigen::Affine3d& from, const Eigen::Affine3d& to, double mean_distance2);

 private:
  double last_distance2_ = NAN;
};

}  // namespace pcl_copydetect
