#include "align/cpd/basis.h"

#include "base/parallel.h"

namespace pcl_copydetect {
namespace {

Eigen::MatrixX3d rowsOf(const PointTree& points, std::size_t begin, std::size_t end) {
  Eigen::MatrixX3d rows(end - begin, 3);
  for (Eigen::Index i = 0; i < rows.rows(); ++i) rows.row(i) = points.point(begin + i).cast<double>();
  return rows;
}

}  // namespace

Basis::Basis(const PointTree& points, double width) : width_(width) {
  // The variance that may be left out at any point: its root is far below any cloud's noise.
  constexpr double kNegligible = 1e-8;
  constexpr Eigen::Index kMostFunctions = 600;
  const Eigen::MatrixX3d all = rowsOf(points, 0, points.size());
  Eigen::MatrixXd factor(all.rows(), std::min(kMostFunctions, all.rows()));
  Eigen::ArrayXd left = Eigen::ArrayXd::Ones(all.rows());
  std::vector<Eigen::Index> pivots;
  for (Eigen::Index k = 0, pivot = 0; k < factor.cols() && left.maxCoeff(&pivot) > kNegligible; ++k) {
    factor.col(k) =
        (gaussianAt(all, all.row(pivot), width).matrix() - factor.leftCols(k) * factor.row(pivot).head(k).transpose()) /
        std::sqrt(left[pivot]);
    left -= factor.col(k).array().square();
    pivots.push_back(pivot);
  }
  centres_ = all(pivots, Eigen::all);
  factor_ = factor.leftCols(centres_.rows())(pivots, Eigen::all);
}

Eigen::MatrixXf Basis::at(const PointTree& points) const {
  Eigen::MatrixXf values(points.size(), size());
  parallelChunks(points.size(), 256, [&](std::size_t begin, std::size_t end) {
    const Eigen::MatrixX3d rows = rowsOf(points, begin, end);
    Eigen::MatrixXd own(rows.rows(), size());
    if (isAffine()) {
      own << rows, Eigen::VectorXd::Ones(rows.rows());
    } else {
      for (Eigen::Index k = 0; k < size(); ++k) own.col(k) = gaussianAt(rows, centres_.row(k), width_);
      factor_.triangularView<Eigen::Lower>().transpose().solveInPlace<Eigen::OnTheRight>(own);
    }
    values.middleRows(static_cast<Eigen::Index>(begin), rows.rows()) = own.cast<float>();
  });
  return values;
}

Eigen::MatrixX3d Basis::weightsOf(const Eigen::MatrixX3d& coefficients) const {
  return factor_.triangularView<Eigen::Lower>().transpose().solve(coefficients);
}

}  // namespace pcl_copydetect
