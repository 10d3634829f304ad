#pragma once

#include "align/cpd/levels.h"

namespace pcl_copydetect {

/// Functions of place whose combinations are the displacements that a model allows.
class Basis {
 public:
  /// The three coordinates and 1.
  Basis() = default;
  /// The Gaussian kernel G of this width, as F F^T with few columns in F: a pivoted Cholesky factor on `points`.
  Basis(const PointTree& points, double width);

  bool isAffine() const { return centres_.rows() == 0; }
  Eigen::Index size() const { return isAffine() ? 4 : centres_.rows(); }
  /// A row for each point, and a column for each function.
  Eigen::MatrixXf at(const PointTree& points) const;

  /// One for each function.
  const Eigen::MatrixX3d& centres() const { return centres_; }
  /// The weights of the centres' Gaussians that make this combination.
  Eigen::MatrixX3d weightsOf(const Eigen::MatrixX3d& coefficients) const;

 private:
  Eigen::MatrixX3d centres_;
  double width_ = 0;
  /// Lower triangular: F's rows at the centres.
  Eigen::MatrixXd factor_;
};

/// The Gaussian of that width around `centre`, at each of the points.
inline Eigen::ArrayXd gaussianAt(const Eigen::MatrixX3d& points, const Eigen::Vector3d& centre, double width) {
  const auto gap = [&](int axis) { return (points.col(axis).array() - centre[axis]).square(); };
  return ((gap(0) + gap(1) + gap(2)) * (-0.5 / (width * width))).max(-300).exp();
}

}  // namespace pcl_copydetect
