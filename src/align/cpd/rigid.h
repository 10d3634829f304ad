#pragma once

#include "align/cpd/em.h"

namespace pcl_copydetect {

/// A turn, a shift and a scale.
class RigidModel {
 public:
  using State = Mixture;

  /// A mixture as a vector, relative to a fixed one.
  class Chart {
   public:
    Chart(const Mixture& base, const ScaleRange& range)
        : turn_(base.pose.linear() / base.scale()), sigma_(std::sqrt(base.sigma2)), range_(range) {}

    Eigen::Matrix<double, 8, 1> toVector(const Mixture& mixture) const;
    Mixture toState(const Eigen::VectorXd& vector) const;

   private:
    Eigen::Matrix3d turn_;
    double sigma_;
    ScaleRange range_;
  };

  RigidModel(const CpdProblem& problem, const ScaleRange& range) : problem_(&problem), range_(range) {}

  EmStep<Mixture> step(const Mixture& mixture, const LevelSchedule& levels) const;
  Chart chartAt(const Mixture& base) const { return {base, range_}; }

 private:
  const CpdProblem* problem_;
  ScaleRange range_;
};

/// From a pose, with the widest Gaussians.
inline Em<RigidModel> rigidEm(const CpdProblem& problem, const Eigen::Affine3d& start, const ScaleRange& range) {
  return {problem, {problem, range}, widestMixture(start)};
}

}  // namespace pcl_copydetect
