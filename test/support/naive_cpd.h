#pragma once

#include <Eigen/Dense>

#include "support/support.h"

namespace pcl_copydetect {

/// The equations as they are printed, in double precision, with P stored.
struct NaiveCpd {
  NaiveCpd(const Cloud& source, const Cloud& target, double outlier_weight)
      : y(normalised(source, from_source)), x(normalised(target, from_target)), w(outlier_weight) {
    sigma2 = distances2().mean() / 3;
  }

  static Eigen::Matrix3Xd normalised(const Cloud& cloud, Eigen::Affine3d& inward) {
    const auto points = Eigen::Matrix3Xd::Map(cloud[0].data(), 3, static_cast<Eigen::Index>(cloud.size()));
    const Eigen::Vector3d mean = points.rowwise().mean();
    inward = Eigen::Scaling(1 / std::sqrt((points.colwise() - mean).colwise().squaredNorm().mean())) *
             Eigen::Translation3d(-mean);
    return inward * points;
  }

  Eigen::ArrayXXd distances2() const {
    Eigen::ArrayXXd d(y.cols(), x.cols());
    const Eigen::Matrix3Xd moved = movedSource();
    for (Eigen::Index n = 0; n < x.cols(); ++n) d.col(n) = (moved.colwise() - x.col(n)).colwise().squaredNorm();
    return d;
  }

  Eigen::MatrixXd p() const {
    const double c =
        std::pow(2 * M_PI * sigma2, 1.5) * w / (1 - w) * static_cast<double>(y.cols()) / static_cast<double>(x.cols());
    const Eigen::ArrayXXd affinities = (-distances2() / (2 * sigma2)).exp();
    return affinities.rowwise() / (affinities.colwise().sum() + c);
  }

  void step() {
    const Eigen::MatrixXd posterior = p();
    const Eigen::VectorXd of_x = posterior.colwise().sum(), of_y = posterior.rowwise().sum();
    const Eigen::Vector3d mean_x = x * of_x / of_x.sum(), mean_y = y * of_y / of_y.sum();
    const Eigen::Matrix3Xd centred_x = x.colwise() - mean_x, centred_y = y.colwise() - mean_y;
    const Eigen::Matrix3d a = centred_x * posterior.transpose() * centred_y.transpose();
    const Eigen::JacobiSVD<Eigen::Matrix3d> svd(a, Eigen::ComputeFullU | Eigen::ComputeFullV);
    const Eigen::Vector3d c(1, 1, (svd.matrixU() * svd.matrixV().transpose()).determinant());
    const Eigen::Matrix3d r = svd.matrixU() * c.asDiagonal() * svd.matrixV().transpose();
    const double fit = (a.transpose() * r).trace(), s = fit / centred_y.colwise().squaredNorm().dot(of_y);
    pose.linear() = s * r;
    pose.translation() = mean_x - s * r * mean_y;
    sigma2 = (centred_x.colwise().squaredNorm().dot(of_x) - s * fit) / (3 * of_x.sum());
  }

  void stepAffine() {
    const Eigen::MatrixXd posterior = p();
    const Eigen::VectorXd of_x = posterior.colwise().sum(), of_y = posterior.rowwise().sum();
    const Eigen::Vector3d mean_x = x * of_x / of_x.sum(), mean_y = y * of_y / of_y.sum();
    const Eigen::Matrix3Xd centred_x = x.colwise() - mean_x, centred_y = y.colwise() - mean_y;
    const Eigen::Matrix3d a = centred_x * posterior.transpose() * centred_y.transpose();
    pose.linear() = a * (centred_y * of_y.asDiagonal() * centred_y.transpose()).inverse();
    pose.translation() = mean_x - pose.linear() * mean_y;
    sigma2 = (centred_x.colwise().squaredNorm().dot(of_x) - (a * pose.linear().transpose()).trace()) / (3 * of_x.sum());
  }

  void stepNonrigid(double beta, double lambda) {
    Eigen::MatrixXd g(y.cols(), y.cols());
    for (Eigen::Index m = 0; m < y.cols(); ++m)
      g.col(m) = (-(y.colwise() - y.col(m)).colwise().squaredNorm().array() / (2 * beta * beta)).exp();
    const Eigen::MatrixXd posterior = p();
    const Eigen::VectorXd of_y = posterior.rowwise().sum();
    const Eigen::MatrixXd system =
        of_y.asDiagonal() * g + lambda * sigma2 * Eigen::MatrixXd::Identity(y.cols(), y.cols());
    moves =
        (g * system.partialPivLu().solve(posterior * x.transpose() - of_y.asDiagonal() * y.transpose())).transpose();
    sigma2 = (posterior.array() * distances2()).sum() / (3 * of_y.sum());
  }

  Eigen::Matrix3Xd movedSource() const { return pose * y + moves; }
  Eigen::Affine3d transform() const { return from_target.inverse() * pose * from_source; }
  double sigma() const { return std::sqrt(sigma2) / from_target(0, 0); }

  Eigen::Affine3d from_source, from_target, pose = Eigen::Affine3d::Identity();
  Eigen::Matrix3Xd y, x, moves = Eigen::Matrix3Xd::Zero(3, y.cols());
  double w, sigma2;
};

}  // namespace pcl_copydetect
