#pragma once

#include <Eigen/SparseCore>

namespace pcl_copydetect {

/// The matrix left * right.
struct LowRank {
  Eigen::MatrixXd left, right;

  double mean() const {
    return left.colwise().sum().dot(right.rowwise().sum()) / static_cast<double>(left.rows() * right.cols());
  }
};

/// The low-rank part A of D = A + E that minimises |A|_* + lambda |E|_1, with lambda = 1 / sqrt(max(rows, columns)).
/// It is found by the inexact augmented Lagrange multiplier method (Lin, Chen and Ma, 2010) with a partial SVD.
LowRank lowRankPart(const Eigen::SparseMatrix<float>& d);

/// Whether the pattern of entries alone proves that the low-rank part is zero.
bool isTooSparseForLowRank(const Eigen::SparseMatrix<float>& d);

}  // namespace pcl_copydetect
