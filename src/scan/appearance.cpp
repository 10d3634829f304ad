#include "scan/appearance.h"

#include <Eigen/Eigenvalues>

#include "base/parallel.h"
#include "describe/descriptor_kernels.h"

namespace pcl_copydetect {
namespace {

constexpr int kRows = Relief::RowsAtCompileTime;

/// The relief of what a depth sensor would see along `direction`.
Relief reliefAlong(const Eigen::Vector3f& direction, const ModelViews& model) {
  std::size_t nearest = 0;
  for (std::size_t view = 1; view < kViews; ++view) {
    if (viewTurn(view).row(2).dot(direction) > viewTurn(nearest).row(2).dot(direction)) nearest = view;
  }
  const Eigen::Matrix3f turn = lookingAlong(direction);
  Eigen::AlignedBox2f box(Eigen::Vector2f::Zero());
  for (const Eigen::Vector3f& vertex : model.coarse.vertices)
    box.extend((turn.topRows<2>() * vertex).cwiseMax(-8).cwiseMin(8));
  const float pixel =
      std::max({1e-3F, 0.6F * kReliefCell * model.places[nearest].radius, box.sizes().maxCoeff() / 150});
  const Camera camera = Camera::around(box, pixel, 0);
  Points view;
  for (const SeenPoint& point :
       seenPoints(model.coarse, Pose(turn), camera, render(model.coarse, Pose(turn), camera))) {
    if (point.facing > 0.22F) view.push_back(point.at);
  }
  return reliefOf(view);
}

}  // namespace

ReliefBasis::ReliefBasis(const std::vector<ModelViews>& models) {
  constexpr std::size_t kMostExamples = 4096;
  constexpr double kLeastVariance = 1e-5;
  std::vector<Relief> examples(std::min(kMostExamples, Appearance::kSides * models.size()));
  parallelFor(examples.size(), [&](std::size_t i) {
    // A stride, so that the few sides of one model lie far apart.
    examples[i] = reliefAlong(evenDirection(27 * i % Appearance::kSides, Appearance::kSides),
                              models[i * models.size() / examples.size()]);
  });
  auto centre = Eigen::Matrix<float, kRows, 1>::Map(mean.data());
  for (const Relief& example : examples) centre += example.col(0) / static_cast<float>(examples.size());
  for (Relief& example : examples) example.col(0) -= centre;
  parallelFor(kReliefWaves, [&](std::size_t wave) {
    // Cosines and sines share one projection, so that turns still only shift phases.
    Eigen::MatrixXd terms(kRows, 2 * examples.size());
    for (Eigen::Index i = 0; i < std::ssize(examples); ++i)
      terms.middleCols<2>(2 * i) = examples[i].middleCols<2>(static_cast<Eigen::Index>(2 * wave)).cast<double>();
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(terms * terms.transpose() / terms.cols());
    const Eigen::VectorXd scales = (solver.eigenvalues().tail(kReliefBands).array() + kLeastVariance).rsqrt();
    Eigen::MatrixXf::Map(projections[wave].data(), kReliefBands, kRows) =
        (scales.asDiagonal() * solver.eigenvectors().rightCols(kReliefBands).transpose()).cast<float>();
  });
}

ReliefWaves ReliefBasis::wavesOf(const Relief& relief) const {
  Relief centred = relief;
  centred.col(0) -= Eigen::Matrix<float, kRows, 1>::Map(mean.data());
  Eigen::Matrix<float, kReliefBands, Relief::ColsAtCompileTime> bands;
  for (int term = 0; term < bands.cols(); ++term)
    kernels::multiply(projections[term / 2].data(), kReliefBands, kRows, &centred(0, term), &bands(0, term));
  bands.normalize();
  ReliefWaves waves{};
  for (int term = 0; term < bands.cols(); ++term) {
    for (int band = 0; band < bands.rows(); ++band) waves[term / 2][band][term % 2] = bands(band, term);
  }
  return waves;
}

Appearance::Appearance(const ModelViews& model, const ReliefBasis& basis) : layout(model.fine) {
  for (std::size_t side = 0; side < kSides; ++side) {
    const Relief relief = reliefAlong(evenDirection(side, kSides), model);
    if (!relief.isZero(0)) sides[side / kViewsPerBlock].store(side % kViewsPerBlock, basis.wavesOf(relief));
  }
}

float Appearance::likenessTo(const ReliefWaves& query) const {
  std::array<float, kSides> correlations{}, turns{};
  for (std::size_t i = 0; i < sides.size(); ++i)
    kernels::correlateViews(sides[i], query, &correlations[i * kViewsPerBlock], &turns[i * kViewsPerBlock]);
  return std::ranges::max(correlations);
}

}  // namespace pcl_copydetect
