#pragma once

#include <functional>

#include "align/cpd/levels.h"

namespace pcl_copydetect {

/// Normalised points are floats, so offsets below this are rounding.
constexpr double kLeastSigma2 = 1e-12;

/// The mixture's parameters, between the two normalised clouds.
struct Mixture {
  Eigen::Affine3d pose = Eigen::Affine3d::Identity();  ///< a similarity, source to target
  double sigma2 = 1;

  double scale() const { return pose.linear().col(0).norm(); }
};

/// Sums over all pairs, weighted by P. They are taken in the source's frame, where x is a target point and
/// e = y - x leads from it to a source point: small offsets keep their precision when the fit is nearly exact.
struct CpdMoments {
  double mass = 0;
  Eigen::Vector3d x = Eigen::Vector3d::Zero(), e = Eigen::Vector3d::Zero();
  Eigen::Matrix3d xx = Eigen::Matrix3d::Zero(), xe = Eigen::Matrix3d::Zero();
  double ee = 0;
  /// The negative log-likelihood, up to a constant.
  double cost = 0;
};

/// The constant c in the denominator of P, for M source and N target points.
double outlierTerm(double sigma2, double outlier_weight, std::size_t m, std::size_t n);

/// The E-step. P is streamed through vector registers, and pairs too far apart to matter are never visited.
CpdMoments expect(const CpdLevel& source, const CpdLevel& target, const Mixture& mixture, double outlier_term);

/// The same with the sums of P's rows, for a source that has been moved onto the target already.
struct RowSums {
  CpdMoments moments;
  /// For each source point: P times the offsets to the target's points, and then P alone.
  Eigen::Matrix4Xf rows;
};
RowSums expectByRow(const CpdLevel& moved, const CpdLevel& target, double sigma2, double outlier_term);

/// The entries of one column of P, by the points' places in their CpdClouds.
struct PosteriorColumn {
  std::size_t target;
  const std::uint32_t* sources;
  const float* probabilities;
  std::size_t size;
};

/// Calls `visit` for every column of P, from several threads.
void forEachColumn(const CpdLevel& source, const CpdLevel& target, const Mixture& mixture, double outlier_term,
                   const std::function<void(const PosteriorColumn&)>& visit);

}  // namespace pcl_copydetect
