#include <pcl_copydetect/cpd.h>

#include "align/cpd/basis.h"
#include "align/cpd/deformable.h"
#include "align/cpd/rigid.h"
#include "align/cpd/robust.h"
#include "base/parallel.h"

namespace pcl_copydetect {
namespace {

bool isRobustAndRigid(const CpdOptions& options) {
  return options.model == CpdModel::kRigid && options.robust && options.accelerate;
}

void check(const CpdOptions& options) {
  if (!(options.outlier_weight >= 0 && options.outlier_weight < 1)) {
    throw Error("the outlier weight must be at least 0 and below 1");
  }
  if (!(options.min_scale >= 0 && options.min_scale <= options.max_scale)) {
    throw Error("the scale's bounds must not be negative, and the lower must not exceed the upper");
  }
  if (options.max_iterations < 1 || !(options.tolerance >= 0)) {
    throw Error("the iteration limit must be positive, and the tolerance must not be negative");
  }
  if (options.guess && !(options.guess->matrix().allFinite() && options.guess->linear().determinant() != 0)) {
    throw Error("the guess must be finite and invertible");
  }
  if (!(std::isnormal(options.beta) && options.beta > 0 && std::isnormal(options.lambda) && options.lambda > 0)) {
    throw Error("beta and lambda must be positive");
  }
  if (!(options.max_distance > 0)) throw Error("the correspondence distance must be positive");
  if (!isRobustAndRigid(options) && (std::isfinite(options.max_distance) || options.reject)) {
    throw Error("a correspondence distance and rejectors need the rigid model, robust and accelerated");
  }
  if (options.model != CpdModel::kRigid && options.max_scale > 0)
    throw Error("bounds on the scale need the rigid model");
  if (options.model == CpdModel::kNonrigid && options.epsilons.translation2 >= 0) {
    throw Error("the non-rigid model has no transformation for an epsilon to watch; set the tolerance instead");
  }
}

}  // namespace

std::string_view toString(CpdStop stop) {
  constexpr std::array<std::string_view, 4> kNames{"converged", "exact fit", "iteration limit", "no overlap"};
  return kNames.at(static_cast<std::size_t>(stop));
}

std::vector<Eigen::Vector3d> CpdResult::apply(const std::vector<Eigen::Vector3d>& points) const {
  std::vector<Eigen::Vector3d> moved(points.size());
  parallelChunks(points.size(), 512, [&](std::size_t begin, std::size_t end) {
    const Eigen::MatrixX3d rows =
        Eigen::Matrix3Xd::Map(points[begin].data(), 3, static_cast<Eigen::Index>(end - begin)).transpose();
    Eigen::MatrixX3d moves = Eigen::MatrixX3d::Zero(rows.rows(), 3);
    for (std::size_t k = 0; k < field.centres.size(); ++k)
      moves.noalias() += gaussianAt(rows, field.centres[k], field.width).matrix() * field.weights[k].transpose();
    for (Eigen::Index i = 0; i < rows.rows(); ++i)
      moved[begin + i] = transform * points[begin + i] + moves.row(i).transpose();
  });
  return moved;
}

Eigen::Matrix3d CpdResult::derivativeAt(const Eigen::Vector3d& point) const {
  Eigen::Matrix3d derivative = transform.linear();
  for (std::size_t k = 0; k < field.centres.size(); ++k) {
    const Eigen::Vector3d offset = (field.centres[k] - point) / field.width;
    derivative += std::exp(-offset.squaredNorm() / 2) / field.width * field.weights[k] * offset.transpose();
  }
  return derivative;
}

CpdResult alignByCpd(const std::vector<Eigen::Vector3d>& source, const std::vector<Eigen::Vector3d>& target,
                     const CpdOptions& options) {
  check(options);
  std::array<std::optional<CpdCloud>, 2> clouds;
  parallelFor(
      2, [&](std::size_t i) { clouds[i].emplace(i == 0 ? source : target, i == 0 ? "source" : "target", options); });
  const CpdProblem problem(*clouds[0], *clouds[1], options);
  if (options.model != CpdModel::kRigid) return alignDeformably(problem);
  return isRobustAndRigid(options) ? alignRobustly(problem)
                                   : resultOf(problem, rigidEm(problem, problem.start(), problem.range).run());
}

}  // namespace pcl_copydetect
