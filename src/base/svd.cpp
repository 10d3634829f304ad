#include "base/svd.h"

#include <Eigen/SVD>

namespace pcl_copydetect {

Svd::Svd(const Eigen::Matrix3d& matrix) {
  const Eigen::JacobiSVD<Eigen::Matrix3d> svd(matrix, Eigen::ComputeFullU | Eigen::ComputeFullV);
  u = svd.matrixU();
  v = svd.matrixV();
  factors = (u.transpose() * matrix * v).diagonal();
}

}  // namespace pcl_copydetect
