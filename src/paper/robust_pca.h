#pragma once

#include <Eigen/SparseCore>

namespace pcl_copydetect {

/// The low-rank part A of D = A + E that minimises |A|_* + lambda |E|_1, with lambda = 1 / sqrt(max(rows, columns)).
/// It is found by the inexact augmented Lagrange multiplier method (Lin, Chen and Ma, 2010) with a partial SVD.
Eigen::MatrixXd lowRankPart(const Eigen::MatrixXd& d);

/// Whether the pattern of entries alone proves that the low-rank part is zero.
bool isTooSparseForLowRank(const Eigen::SparseMatrix<float>& d);

}  // namespace pcl_copydetect
