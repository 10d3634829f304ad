#include "paper/robust_pca.h"

#include <Eigen/Eigenvalues>

#include "base/parallel.h"
#include "base/random.h"
#include "paper/product_kernels.h"

namespace pcl_copydetect {
namespace {

using Eigen::Index, Eigen::MatrixXd;

void multiplyInto(const MatrixXd& a, const MatrixXd& b, MatrixXd& product) {
  product.setZero(a.rows(), b.cols());
  parallelChunks(b.cols(), 128, [&](std::size_t begin, std::size_t end) {
    kernels::addProduct(a.data(), b.data() + begin * b.rows(), product.data() + begin * a.rows(), a.rows(), a.cols(),
                        end - begin);
  });
}

MatrixXd times(const MatrixXd& a, const MatrixXd& b) {
  MatrixXd product;
  multiplyInto(a, b, product);
  return product;
}

template <typename Matrix>
double spectralNorm(const Matrix& matrix) {
  using Vector = Eigen::Matrix<typename Matrix::Scalar, Eigen::Dynamic, 1>;
  Vector direction = Vector::LinSpaced(matrix.cols(), 1, 2).normalized();
  for (int step = 0; step < 20; ++step)
    direction = (matrix.transpose() * (matrix * direction).eval()).normalized().eval();
  return (matrix * direction).norm();
}

/// Orthonormal rows that span the rows of `rows`, by the Cholesky factor of their Gram matrix.
MatrixXd orthonormalised(MatrixXd rows) {
  for (const double shift : {1e-11, 1e-14}) {
    const Eigen::ArrayXd lengths = rows.rowwise().norm().array() + 1e-300;
    rows.array().colwise() /= lengths;
    MatrixXd gram = times(rows, rows.transpose());
    gram.diagonal().array() += shift * static_cast<double>(gram.rows());
    rows = times(gram.llt().matrixL().solve(MatrixXd::Identity(gram.rows(), gram.rows())), rows);
  }
  return rows;
}

/// Singular value thresholding by subspace iteration. Each call starts from the subspace of the call before, whose
/// matrix was nearly the same, and widens it until it holds a singular value under the threshold.
class Shrinker {
 public:
  void shrink(const MatrixXd& matrix, double threshold, MatrixXd& result) {
    const Index full = std::min(matrix.rows(), matrix.cols());
    for (int passes = 1;;) {
      const Index width = std::min(full, rank_ + rank_ / 4 + 10), had = right_.cols();
      right_.conservativeResize(matrix.cols(), width);
      for (Index i = had * right_.rows(); i < right_.size(); ++i) right_(i) = random_.uniform(-1, 1);
      if (width > had + had / 8) passes = 2;

      const MatrixXd left = orthonormalised(times(matrix, right_).transpose()), reduced = times(left, matrix);
      const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(times(reduced, reduced.transpose()));
      const Eigen::ArrayXd values = solver.eigenvalues().reverse().array().max(0).sqrt();
      const MatrixXd turn = solver.eigenvectors().rowwise().reverse().transpose(), right = times(turn, reduced);
      right_ = right.transpose();
      rank_ = (values > threshold).count();
      if (rank_ == width && width < full) {
        rank_ += rank_ / 4;
      } else if (--passes == 0) {
        const MatrixXd kept = (1 - threshold / values.head(rank_)).matrix().eval().asDiagonal() * turn.topRows(rank_);
        return multiplyInto(times(kept, left).transpose(), right.topRows(rank_), result);
      }
    }
  }

 private:
  MatrixXd right_;
  Index rank_ = 0;
  Random random_{0};
};

}  // namespace

MatrixXd lowRankPart(const MatrixXd& d) {
  constexpr double kGrowth = 1.5, kTolerance = 1e-7;
  MatrixXd a = MatrixXd::Zero(d.rows(), d.cols());
  const double lambda = 1 / std::sqrt(std::max(d.rows(), d.cols())), norm = d.norm();
  if (norm == 0) return a;
  const double spectral = spectralNorm(d);
  MatrixXd y = d / std::max(spectral, d.cwiseAbs().maxCoeff() / lambda), rest(d.rows(), d.cols());
  double mu = 1.25 / spectral;
  const double most_mu = 1e7 * mu;
  Shrinker shrinker;
  for (int iteration = 0; iteration < 200; ++iteration, mu = std::min(kGrowth * mu, most_mu)) {
    // E is what soft thresholding leaves of D - A + Y / mu, and is never stored: rest = D - E + Y / mu.
    rest = a + (d - a + y / mu).cwiseMax(-lambda / mu).cwiseMin(lambda / mu);
    shrinker.shrink(rest, 1 / mu, a);
    rest = mu * (rest - a);
    y.swap(rest);
    if ((y - rest).norm() / mu < kTolerance * norm) break;
  }
  return a;
}

bool isTooSparseForLowRank(const Eigen::SparseMatrix<float>& d) {
  // While A is zero, Y has D's pattern and entries up to lambda, and A stays zero while Y's spectral norm is at most 1.
  Eigen::SparseMatrix<float> pattern = d;
  pattern.coeffs().setOnes();
  return d.nonZeros() == 0 || spectralNorm(pattern) < 0.9 * std::sqrt(std::max(d.rows(), d.cols()));
}

}  // namespace pcl_copydetect
