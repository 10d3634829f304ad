#include "align/cpd/anderson.h"

#include <Eigen/Cholesky>

namespace pcl_copydetect {

std::optional<Eigen::VectorXd> extrapolated(const Eigen::MatrixXd& starts, const Eigen::MatrixXd& ends, double sigma) {
  const Eigen::Index earlier = ends.cols() - 1, last = ends.rows() - 1;
  if (earlier == 0) return std::nullopt;
  const Eigen::VectorXd end = ends.col(earlier), stride = end - starts.col(earlier);
  const Eigen::MatrixXd strides = (ends - starts).leftCols(earlier).colwise() - stride;
  Eigen::MatrixXd normal = strides.transpose() * strides;
  normal.diagonal() *= 1 + 1e-6;
  Eigen::VectorXd leap = -(ends.leftCols(earlier).colwise() - end) * normal.ldlt().solve(strides.transpose() * stride);
  if (!leap.allFinite()) return std::nullopt;
  // While steps still grow, the estimate points backwards; then the last step is lengthened instead.
  if (leap.dot(stride) < 0 && leap.norm() > stride.norm()) leap = 2 * stride;
  // A short leap cannot skip the wide Gaussians that find the right basin.
  return end + leap / std::max({1.0, leap.head(last).norm() / sigma, std::abs(leap[last]) / (0.15 * sigma)});
}

}  // namespace pcl_copydetect
