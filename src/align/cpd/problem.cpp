#include "align/cpd/problem.h"

#include <pcl_copydetect/error.h>

#include <utility>

#include "base/svd.h"

namespace pcl_copydetect {

CpdProblem::CpdProblem(const CpdCloud& from, const CpdCloud& onto, const CpdOptions& settings)
    : source(from), target(onto), options(settings), range{0.1, 10} {
  const double unit = source.radius / target.radius;
  if (options.max_scale > 0) {
    range = {std::max(1e-9, options.min_scale * unit), options.max_scale * unit};
  } else if (options.guess) {
    const double scale = unit * Svd(options.guess->linear()).factors.mean();
    range = {std::min(range.low, scale), std::max(range.high, scale)};
  }
}

Eigen::Affine3d CpdProblem::poseOf(const Eigen::Affine3d& transform) const {
  Eigen::Affine3d pose = target.toInput().inverse() * transform * source.toInput();
  const Svd svd(pose.linear());
  pose.linear() = range.clamp(svd.factors.mean()) * svd.turn();
  return pose;
}

Eigen::Affine3d CpdProblem::start() const {
  return options.guess ? poseOf(*options.guess) : Eigen::Affine3d(Eigen::Scaling(range.clamp(1)));
}

void CpdProblem::report(int iterations) const {
  if (options.progress && !options.progress(iterations, options.max_iterations)) throw Cancelled();
}

Mixture widestMixture(const Eigen::Affine3d& pose) {
  return {pose, (1 + pose.linear().squaredNorm() / 3 + pose.translation().squaredNorm()) / 3};
}

CpdResult resultOf(const CpdProblem& problem, const CpdRun& run) {
  const Eigen::Affine3d transform = problem.transformOf(run.mixture.pose);
  return {transform,
          Svd(transform.linear()).factors.unaryExpr([](double factor) { return std::cbrt(factor); }).prod(),
          std::sqrt(run.mixture.sigma2) * problem.target.radius,
          run.iterations,
          run.stop,
          {}};
}

bool EpsilonWatch::areMet(const CpdProblem& problem, const Eigen::Affine3d& from, const Eigen::Affine3d& to,
                          double mean_distance2) {
  const CpdEpsilons& epsilons = problem.options.epsilons;
  const double last = std::exchange(last_distance2_, mean_distance2);
  if (std::abs(mean_distance2 - last) < epsilons.fitness * last) return true;
  if (epsilons.translation2 < 0) return false;
  const Eigen::Affine3d step = problem.transformOf(to) * problem.transformOf(from).inverse();
  return step.translation().squaredNorm() <= epsilons.translation2 &&
         (Svd(step.linear()).turn().trace() - 1) / 2 >= epsilons.rotation_cosine;
}

}  // namespace pcl_copydetect
