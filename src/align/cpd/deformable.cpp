#include "align/cpd/deformable.h"

#include <Eigen/Cholesky>
#include <numeric>
#include <utility>

#include "align/cpd/basis.h"
#include "align/cpd/em.h"
#include "base/parallel.h"

namespace pcl_copydetect {
namespace {

/// The points are moved by `pose`, which stays at the start for the non-rigid model, and then by the combination.
struct Displacement : Mixture {
  Eigen::MatrixX3d coefficients;
};

/// Sums part(first row, number of rows) over runs of rows.
template <typename Part>
Eigen::MatrixXd sumOverRows(Eigen::Index rows, const Part& part) {
  const std::size_t chunk = std::max<std::size_t>(256, chunkCount(rows, 64));
  std::vector<Eigen::MatrixXd> parts(chunkCount(rows, chunk));
  parallelChunks(rows, chunk, [&](std::size_t begin, std::size_t end) {
    parts[begin / chunk] =
        Eigen::MatrixXf(part(static_cast<Eigen::Index>(begin), static_cast<Eigen::Index>(end - begin))).cast<double>();
  });
  return std::accumulate(parts.begin() + 1, parts.end(), parts[0]);
}

/// F^T diag(weights) F
Eigen::MatrixXd productsOf(const Eigen::MatrixXf& functions, const Eigen::VectorXf& weights) {
  const Eigen::MatrixXd lower = sumOverRows(functions.rows(), [&](Eigen::Index first, Eigen::Index count) {
    const Eigen::MatrixXf scaled =
        weights.segment(first, count).cwiseSqrt().asDiagonal() * functions.middleRows(first, count);
    Eigen::MatrixXf products = Eigen::MatrixXf::Zero(scaled.cols(), scaled.cols());
    products.selfadjointView<Eigen::Lower>().rankUpdate(scaled.transpose());
    return products;
  });
  return lower.selfadjointView<Eigen::Lower>();
}

class LinearModel {
 public:
  using State = Displacement;

  struct Chart {
    Eigen::VectorXd toVector(const Displacement& state) const {
      Eigen::VectorXd vector(state.coefficients.size() + 1);
      vector << (model->metric_ * state.coefficients).reshaped(), sigma * std::log(state.sigma2) / 2;
      return vector;
    }
    Displacement toState(const Eigen::VectorXd& vector) const {
      const Eigen::MatrixX3d moves = vector.head(vector.size() - 1).reshaped(model->basis_.size(), 3);
      return model->stateOf(model->metric_.triangularView<Eigen::Upper>().solve(moves),
                            std::exp(2 * vector[vector.size() - 1] / sigma));
    }

    const LinearModel* model;
    double sigma;
  };

  explicit LinearModel(const CpdProblem& problem) : problem_(&problem), start_(problem.start()) {
    const CpdCloud& source = problem.source;
    const bool is_affine = problem.options.model == CpdModel::kAffine;
    if (!is_affine) basis_ = Basis(source.levels[source.levelWithin(2048)].tree, problem.options.beta);
    smoothness_ = is_affine ? 0 : problem.options.lambda;
    // Some points for each function tell the M-step's curvature as well as all do.
    outline_ = &source.levels[source.levelWithin(std::max<Eigen::Index>(4096, 32 * basis_.size()))];
    on_outline_ = basis_.at(outline_->tree);
    const auto weights = Eigen::VectorXf::Map(outline_->weights.data(), on_outline_.rows());
    metric_ = factored(productsOf(on_outline_, weights / weights.sum()), 1e-10).matrixU();
  }

  Displacement stateOf(Eigen::MatrixX3d coefficients, double sigma2) const {
    Displacement state{{start_, std::max(kLeastSigma2, sigma2)}, std::move(coefficients)};
    if (basis_.isAffine()) state.pose.affine() += state.coefficients.transpose();
    return state;
  }

  Displacement start() const { return stateOf(Eigen::MatrixX3d::Zero(basis_.size(), 3), widestMixture(start_).sigma2); }
  Chart chartAt(const Displacement& base) const { return {this, std::sqrt(base.sigma2)}; }
  const Basis& basis() const { return basis_; }

  EmStep<Displacement> step(const Displacement& state, const LevelSchedule& levels) {
    const CpdLevel& level = levels.source();
    if (std::exchange(level_, &level) != &level) on_level_ = basis_.at(level.tree);
    const RowSums sums = expectByRow({PointTree(moved(state)), level.weights}, levels.target(), state.sigma2,
                                     problem_->outlierTermAt(state.sigma2));
    const double cost =
        problem_->meanCost(sums.moments.cost + smoothness_ / 2 * state.coefficients.squaredNorm(), state.sigma2);
    if (!(sums.moments.mass > 0)) return {state, 0, cost};

    // The step is a correction, so that rounding in the curvature cannot change where the iteration ends.
    const Eigen::MatrixX3d pull = sumOverRows(on_level_.rows(), [&](Eigen::Index first, Eigen::Index rows) {
      const Eigen::MatrixX3f offsets = sums.rows.block(0, first, 3, rows).transpose();
      Eigen::MatrixXf own(on_level_.cols(), 3);
      for (int axis = 0; axis < 3; ++axis)
        own.col(axis).noalias() = on_level_.middleRows(first, rows).transpose() * offsets.col(axis);
      return own;
    });
    const Eigen::MatrixXd curvature = curvatureOf(sums.rows.row(3).head(on_level_.rows()).transpose());
    const double stiffness = smoothness_ * state.sigma2;
    const Eigen::MatrixX3d change =
        factored(curvature, stiffness + 1e-12 * sums.moments.mass).solve(pull - stiffness * state.coefficients);
    const double left = sums.moments.ee - (change.transpose() * (2 * pull - curvature * change)).trace();
    Displacement next =
        stateOf(state.coefficients + change, std::max(left, 1e-4 * sums.moments.ee) / (3 * sums.moments.mass));
    // Points slide along a surface by less, the narrower the Gaussians are. So those stay as wide as a level allows
    // until it has converged.
    next.sigma2 = std::max(next.sigma2, 1.05 * levels.leastSigma2(next.scale()));
    return {std::move(next), sums.moments.mass, cost};
  }

 private:
  /// The sums are floats', so each diagonal entry is raised by more than their rounding.
  static Eigen::LLT<Eigen::MatrixXd> factored(Eigen::MatrixXd products, double added) {
    products.diagonal() = products.diagonal().array() * (1 + 1e-5) + added;
    return products.llt();
  }

  Points moved(const Displacement& state) const {
    const Eigen::Affine3f start = start_.cast<float>();
    const Eigen::MatrixX3f coefficients = state.coefficients.cast<float>();
    Points points(on_level_.rows());
    parallelChunks(points.size(), 1024, [&](std::size_t begin, std::size_t end) {
      const auto functions =
          on_level_.middleRows(static_cast<Eigen::Index>(begin), static_cast<Eigen::Index>(end - begin));
      Eigen::MatrixX3f moves(functions.rows(), 3);
      for (int axis = 0; axis < 3; ++axis) moves.col(axis).noalias() = functions * coefficients.col(axis);
      for (Eigen::Index i = 0; i < moves.rows(); ++i)
        points[begin + i] = start * level_->tree.point(begin + i) + moves.row(i).transpose();
    });
    return points;
  }

  Eigen::MatrixXd curvatureOf(const Eigen::VectorXf& masses) const {
    if (level_ >= outline_) return productsOf(on_level_, masses);
    Eigen::VectorXf gathered = Eigen::VectorXf::Zero(on_outline_.rows());
    for (Eigen::Index i = 0; i < masses.size(); ++i)
      gathered[i / (Eigen::Index{1} << (outline_ - level_))] += masses[i];
    return productsOf(on_outline_, gathered);
  }

  const CpdProblem* problem_;
  Eigen::Affine3d start_;
  Basis basis_;
  double smoothness_;
  const CpdLevel *outline_, *level_ = nullptr;
  Eigen::MatrixXf on_outline_, on_level_;
  /// Upper triangular. It takes coefficients to a vector as long as the points' root mean square move.
  Eigen::MatrixXd metric_;
};

}  // namespace

CpdResult alignDeformably(const CpdProblem& problem) {
  LinearModel model(problem);
  Displacement start = model.start();
  Em<LinearModel> em(problem, std::move(model), std::move(start));
  CpdResult result = resultOf(problem, em.run());
  const Basis& basis = em.model().basis();
  if (basis.isAffine()) return result;
  const Eigen::MatrixX3d weights = basis.weightsOf(em.state().coefficients);
  result.field.width = problem.options.beta * problem.source.radius;
  for (Eigen::Index k = 0; k < basis.size(); ++k) {
    result.field.centres.push_back(problem.source.toInput() * Eigen::Vector3d(basis.centres().row(k)));
    result.field.weights.emplace_back(problem.target.radius * weights.row(k));
  }
  return result;
}

}  // namespace pcl_copydetect
