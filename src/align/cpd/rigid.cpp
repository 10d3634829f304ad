#include "align/cpd/rigid.h"

#include <Eigen/Dense>

#include "base/svd.h"

namespace pcl_copydetect {
namespace {

/// The M-step, as a correction in the source's frame. It is worked out from the offsets e, so that sigma^2 is no
/// difference of large numbers.
Mixture maximise(const CpdMoments& sums, const Mixture& old, const ScaleRange& range) {
  const Eigen::Vector3d mean_x = sums.x / sums.mass, mean_e = sums.e / sums.mass;
  const Eigen::Matrix3d xx = sums.xx / sums.mass - mean_x * mean_x.transpose();
  const Eigen::Matrix3d xe = sums.xe / sums.mass - mean_x * mean_e.transpose();
  const double ee = sums.ee / sums.mass - mean_e.squaredNorm(), yy = xx.trace() + 2 * xe.trace() + ee;
  // The small multiple of the identity leaves directions that the points do not fix, as around a line, unturned.
  const Eigen::Matrix3d a = xx + xe;
  const Svd svd(a + 1e-9 * yy * Eigen::Matrix3d::Identity());
  const Eigen::Matrix3d rotation =
      svd.u * Eigen::Vector3d(1, 1, svd.turn().determinant()).asDiagonal() * svd.v.transpose();
  const double fit = (a.transpose() * rotation).trace(), old_scale = old.scale();
  const double scale = yy > 0 ? range.clamp(old_scale * fit / yy) / old_scale : 1;

  Eigen::Affine3d step(scale * rotation);
  step.translation() = mean_x - step.linear() * (mean_x + mean_e);
  const double residual2 = xx.trace() - 2 * scale * fit + scale * scale * yy;
  return {old.pose * step, std::max(kLeastSigma2, old_scale * old_scale * residual2 / 3)};
}

}  // namespace

Eigen::Matrix<double, 8, 1> RigidModel::Chart::toVector(const Mixture& mixture) const {
  const Eigen::AngleAxisd turn(Eigen::Matrix3d(mixture.pose.linear() / mixture.scale() * turn_.transpose()));
  Eigen::Matrix<double, 8, 1> vector;
  vector << turn.angle() * turn.axis(), mixture.pose.translation(), std::log(mixture.scale()),
      sigma_ * std::log(mixture.sigma2) / 2;
  return vector;
}

Mixture RigidModel::Chart::toState(const Eigen::VectorXd& vector) const {
  const Eigen::AngleAxisd turn(vector.head<3>().norm(), vector.head<3>().normalized());
  Mixture mixture{Eigen::Affine3d(range_.clamp(std::exp(vector[6])) * turn.toRotationMatrix() * turn_),
                  std::max(kLeastSigma2, std::exp(2 * vector[7] / sigma_))};
  mixture.pose.translation() = vector.segment<3>(3);
  return mixture;
}

EmStep<Mixture> RigidModel::step(const Mixture& mixture, const LevelSchedule& levels) const {
  const CpdMoments sums = expect(levels.source(), levels.target(), mixture, problem_->outlierTermAt(mixture.sigma2));
  return {sums.mass > 0 ? maximise(sums, mixture, range_) : mixture, sums.mass,
          problem_->meanCost(sums.cost, mixture.sigma2)};
}

}  // namespace pcl_copydetect
