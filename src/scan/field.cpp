#include "scan/field.h"

#include <Eigen/IterativeLinearSolvers>

#include "base/statistics.h"

namespace pcl_copydetect {

// A matrix of n x n entries from 0 to s has no eigenvalue under -s n / 2, so this strength keeps the system positive
// definite.
Field::Field(const Points& patches, float epsilon)
    : strength_(shareOf(1.98F * kUnaryWeight / (1 - kUnaryWeight), patches.size())) {
  std::vector<float> lengths;
  for (std::uint32_t i = 0; i < patches.size(); ++i) {
    for (std::uint32_t j = 0; j < i; ++j) {
      const float length = (patches[i] - patches[j]).norm();
      if (length > epsilon) continue;
      edges_.emplace_back(j, i);
      lengths.push_back(length);
    }
  }
  lengths_ = Eigen::VectorXf::Map(lengths.data(), std::ssize(lengths));
}

Eigen::VectorXf Field::penalties(const Points& matched) const {
  Eigen::VectorXf squares(lengths_.size());
  for (Eigen::Index e = 0; e < squares.size(); ++e)
    squares[e] = (matched[edges_[e].first] - matched[edges_[e].second]).squaredNorm();
  return strength_ * (squares.cwiseSqrt() - lengths_).cwiseAbs().cwiseMin(1);
}

Eigen::VectorXf Field::solve(const Eigen::VectorXf& penalties, const Eigen::VectorXf& unary) const {
  Eigen::MatrixXf system = kUnaryWeight * Eigen::MatrixXf::Identity(unary.size(), unary.size());
  for (Eigen::Index e = 0; e < penalties.size(); ++e) {
    const auto& [i, j] = edges_[e];
    system(i, j) = system(j, i) = (1 - kUnaryWeight) * penalties[e];
  }
  Eigen::ConjugateGradient<Eigen::MatrixXf, Eigen::Lower | Eigen::Upper, Eigen::IdentityPreconditioner> solver(system);
  return solver.setTolerance(3e-4F).solve(kUnaryWeight * unary);
}

}  // namespace pcl_copydetect
