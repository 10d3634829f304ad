#include "paper/robust_pca.h"

#include <Eigen/Eigenvalues>
#include <optional>

#include "base/parallel.h"
#include "base/random.h"
#include "paper/product_kernels.h"

namespace pcl_copydetect {
namespace {

using Eigen::ArrayXd, Eigen::Index, Eigen::MatrixXd;

MatrixXd times(const MatrixXd& a, const MatrixXd& b) {
  MatrixXd product = MatrixXd::Zero(a.rows(), b.cols());
  parallelChunks(b.cols(), 128, [&](std::size_t begin, std::size_t end) {
    kernels::addProduct(a.data(), b.data() + begin * b.rows(), product.data() + begin * a.rows(), a.rows(), a.cols(),
                        end - begin);
  });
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
  Shrinker(Index rows, Index columns) : full_(std::min(rows, columns)), right_(columns, 0) {}

  template <typename Iterate>
  LowRank shrink(const Iterate& iterate, double threshold) {
    for (int passes = 1;;) {
      const Index width = std::min(full_, rank_ + rank_ / 4 + 10), had = right_.cols();
      right_.conservativeResize(Eigen::NoChange, width);
      for (Index i = had * right_.rows(); i < right_.size(); ++i) right_(i) = random_.uniform(-1, 1);
      if (width > had + had / 8) passes = 2;

      const MatrixXd left = orthonormalised(iterate.restTimes(right_).transpose()), reduced = iterate.timesRest(left);
      const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(times(reduced, reduced.transpose()));
      const Eigen::ArrayXd values = solver.eigenvalues().reverse().array().max(0).sqrt();
      const MatrixXd turn = solver.eigenvectors().rowwise().reverse().transpose(), right = times(turn, reduced);
      right_ = right.transpose();
      rank_ = (values > threshold).count();
      if (rank_ == width && width < full_) {
        rank_ += rank_ / 4;
      } else if (--passes == 0) {
        const MatrixXd kept = (1 - threshold / values.head(rank_)).matrix().eval().asDiagonal() * turn.topRows(rank_);
        return {.left = times(kept, left).transpose(), .right = right.topRows(rank_)};
      }
    }
  }

 private:
  Index full_;
  MatrixXd right_;
  Index rank_ = 0;
  Random random_{0};
};

/// The penalty mu of this iteration, and that of the next.
struct Penalties {
  double now, next;
};

// The two classes below hold the multiplier Y and the matrix to be shrunk, rest = D - E + Y / mu. E is what soft
// thresholding leaves of D - A + Y / mu, and is never stored. Each advance() takes the new A, and returns the squared
// norm of the residual D - A - E.

/// rest, given A, D and Y.
auto restOf(const auto& a, const auto& d, const auto& y, double lambda, double mu) {
  return a + (d - a + y * (1 / mu)).max(-lambda / mu).min(lambda / mu);
}

/// Where D is 0, E stays 0 until the threshold is reached, and so Y is just a sum of the earlier A's. While that holds,
/// Y and rest are a low-rank matrix plus one with D's pattern, and the steps are the same without touching every entry.
class SparseIterate {
 public:
  /// Y starts as D / scale.
  SparseIterate(const Eigen::SparseMatrix<double>& d, double scale, double lambda, double mu)
      : lambda_(lambda),
        mu_(mu),
        sum_{MatrixXd(d.rows(), 0), MatrixXd(0, d.cols())},
        d_(d.coeffs()),
        y_(d_ / scale),
        sum_on_pattern_(ArrayXd::Zero(d_.size())),
        correction_(d) {
    correction_.coeffs() = restOf(sum_on_pattern_, d_, y_, lambda, mu);
  }

  MatrixXd restTimes(const MatrixXd& columns) const {
    // Eigen is quick where the dense factor comes first.
    const MatrixXd rows = columns.transpose(), product = rows * correction_.transpose();
    return product.transpose() + times(sum_.left, times(sum_.right, columns)) / mu_;
  }
  MatrixXd timesRest(const MatrixXd& rows) const {
    return rows * correction_ + times(times(rows, sum_.left), sum_.right) / mu_;
  }

  /// Whether the next step is exact in this form, and cheaper.
  bool suits(const LowRank& a, const Penalties& mu) const {
    constexpr Index kCostOfAnEntry = 8;  // against one of a dense matrix
    const Index rank = sum_.left.cols() + a.left.cols();
    return largest_of_sum_ + (mu.now + mu.next) * boundOnEntries(a) <= lambda_ &&
           kCostOfAnEntry * d_.size() + 2 * rank * (correction_.rows() + correction_.cols()) < correction_.size();
  }

  double advance(const LowRank& a, const Penalties& mu) {
    const ArrayXd on_pattern = onPattern(a);
    const ArrayXd y = mu.now * (correction_.coeffs() - on_pattern) + sum_on_pattern_;
    // The rows of a.right are orthogonal.
    const double whole2 = a.left.colwise().squaredNorm().dot(a.right.rowwise().squaredNorm());
    const double residual2 = ((y - y_) / mu.now).square().sum() + std::max(0.0, whole2 - on_pattern.square().sum());
    const Index added = a.left.cols();
    sum_.left.conservativeResize(Eigen::NoChange, sum_.left.cols() + added);
    sum_.right.conservativeResize(sum_.right.rows() + added, Eigen::NoChange);
    sum_.left.rightCols(added) = -mu.now * a.left;
    sum_.right.bottomRows(added) = a.right;
    sum_on_pattern_ -= mu.now * on_pattern;
    largest_of_sum_ += mu.now * boundOnEntries(a);
    y_ = y;
    mu_ = mu.next;
    correction_.coeffs() = restOf(on_pattern, d_, y_, lambda_, mu_) - sum_on_pattern_ / mu_;
    return residual2;
  }

  void expandInto(MatrixXd& y, MatrixXd& rest) const {
    y = times(sum_.left, sum_.right);
    rest = y / mu_;
    forEachEntry([&](Index k, Index row, Index column) {
      y(row, column) = y_[k];
      rest(row, column) += correction_.valuePtr()[k];
    });
  }

 private:
  static double boundOnEntries(const LowRank& a) {
    double bound = 0;
    for (Index i = 0; i < a.left.cols(); ++i)
      bound += a.left.col(i).lpNorm<Eigen::Infinity>() * a.right.row(i).lpNorm<Eigen::Infinity>();
    return bound;
  }

  void forEachEntry(const auto& visit) const {
    for (Index column = 0, k = 0; column < correction_.cols(); ++column) {
      for (Eigen::SparseMatrix<double>::InnerIterator entry(correction_, column); entry; ++entry)
        visit(k++, entry.row(), column);
    }
  }

  ArrayXd onPattern(const LowRank& a) const {
    const MatrixXd left = a.left.transpose();
    ArrayXd values(d_.size());
    forEachEntry([&](Index k, Index row, Index column) { values[k] = left.col(row).dot(a.right.col(column)); });
    return values;
  }

  double lambda_, mu_, largest_of_sum_ = 0;
  /// Of -mu A over the steps so far: Y, where D is 0.
  LowRank sum_;
  /// One value for each of D's entries.
  ArrayXd d_, y_, sum_on_pattern_;
  /// rest - sum / mu.
  Eigen::SparseMatrix<double> correction_;
};

class DenseIterate {
 public:
  DenseIterate(const Eigen::SparseMatrix<float>& d, double lambda, const SparseIterate& so_far)
      : d_(d), lambda_(lambda) {
    so_far.expandInto(y_, rest_);
  }

  MatrixXd restTimes(const MatrixXd& columns) const { return times(rest_, columns); }
  MatrixXd timesRest(const MatrixXd& rows) const { return times(rows, rest_); }

  /// In one pass over the memory, with A and D written out a few columns at a time.
  double advance(const LowRank& a, const Penalties& mu) {
    constexpr std::size_t kColumns = 64;
    ArrayXd residuals2(d_.cols());
    parallelChunks(d_.cols(), kColumns, [&](Index begin, Index end) {
      const MatrixXd block = times(a.left, a.right.middleCols(begin, end - begin));
      Eigen::VectorXd d(d_.rows());
      ArrayXd y(d_.rows());
      for (Index column = begin; column < end; ++column) {
        const auto own = block.col(column - begin).array();
        d = d_.col(column).cast<double>();
        y = mu.now * (rest_.col(column).array() - own);
        residuals2[column] = (y - y_.col(column).array()).square().sum();
        y_.col(column) = y;
        rest_.col(column) = restOf(own, d.array(), y, lambda_, mu.next);
      }
    });
    return residuals2.sum() / (mu.now * mu.now);
  }

 private:
  const Eigen::SparseMatrix<float>& d_;
  double lambda_;
  MatrixXd y_, rest_;
};

}  // namespace

LowRank lowRankPart(const Eigen::SparseMatrix<float>& d) {
  constexpr double kGrowth = 1.5, kTolerance = 1e-7;
  LowRank a{MatrixXd(d.rows(), 0), MatrixXd(0, d.cols())};
  Eigen::SparseMatrix<double> precise = d.cast<double>();
  precise.makeCompressed();
  const double lambda = 1 / std::sqrt(std::max(d.rows(), d.cols())), norm = precise.coeffs().matrix().norm();
  if (norm == 0) return a;
  const double spectral = spectralNorm(precise);
  Penalties mu{.now = 0, .next = 1.25 / spectral};
  const double most_mu = 1e7 * mu.next;
  std::optional<SparseIterate> sparse(std::in_place, precise,
                                      std::max(spectral, precise.coeffs().abs().maxCoeff() / lambda), lambda, mu.next);
  Eigen::SparseMatrix<double>().swap(precise);
  std::optional<DenseIterate> dense;
  Shrinker shrinker(d.rows(), d.cols());
  for (int iteration = 0; iteration < 200; ++iteration) {
    mu = {.now = mu.next, .next = std::min(kGrowth * mu.next, most_mu)};
    a = sparse ? shrinker.shrink(*sparse, 1 / mu.now) : shrinker.shrink(*dense, 1 / mu.now);
    if (sparse && !sparse->suits(a, mu)) {
      dense.emplace(d, lambda, *sparse);
      sparse.reset();
    }
    if (std::sqrt(sparse ? sparse->advance(a, mu) : dense->advance(a, mu)) < kTolerance * norm) break;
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
