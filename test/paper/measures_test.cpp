#include <pcl_copydetect/paper.h>

#include <Eigen/Eigenvalues>

#include "paper/robust_pca.h"
#include "support/naive_cpd.h"

namespace pcl_copydetect {
namespace {

Eigen::MatrixXd lowRankOf(const Eigen::MatrixXd& d) {
  const LowRank part = lowRankPart(d.cast<float>().sparseView());
  return part.left * part.right;
}

/// Algorithm 5 of Lin, Chen and Ma, with every matrix written out and a full decomposition.
Eigen::MatrixXd naiveLowRankOf(const Eigen::MatrixXd& d) {
  using Solver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;
  const double lambda = 1 / std::sqrt(std::max(d.rows(), d.cols())), spectral = d.operatorNorm();
  Eigen::MatrixXd a = 0 * d, e = a, y = d / std::max(spectral, d.maxCoeff() / lambda);
  for (double mu = 1.25 / spectral; (d - a - e).norm() > 1e-7 * d.norm(); mu *= 1.5) {
    const Eigen::ArrayXXd open = d - a + y / mu;
    e = open.sign() * (open.abs() - lambda / mu).max(0);
    const Eigen::MatrixXd rest = d - e + y / mu;
    const Solver solver(rest.transpose() * rest);
    const Eigen::VectorXd kept = 1 - 1 / (mu * solver.eigenvalues().array().max(0).sqrt()).max(1);
    a = rest * solver.eigenvectors() * kept.asDiagonal() * solver.eigenvectors().transpose();
    y += mu * (d - a - e);
  }
  return a;
}

TEST(RobustPca, AgreesWithTheTextbookOnASparseMatrix) {
  // A block of well over sqrt(150) rows and columns is a low-rank part.
  for (const int block : {24, 40}) {
    Random random(1);
    const Eigen::MatrixXd d = Eigen::MatrixXd::NullaryExpr(150, 140, [&](Eigen::Index i, Eigen::Index j) {
      return std::max(i, j) < block ? random.uniform(0.2, 0.3) : i == j ? 1 : 0;
    });
    const Eigen::MatrixXd expected = naiveLowRankOf(d);
    EXPECT_GT(expected.norm(), 1);
    EXPECT_LT((lowRankOf(d) - expected).norm(), 0.01 * expected.norm()) << block;
    EXPECT_NEAR(lowRankPart(d.cast<float>().sparseView()).mean() / expected.mean(), 1, 1e-3) << block;
  }
}

TEST(RobustPca, RecoversAPlantedLowRankMatrix) {
  Random random(1);
  const auto gaussian = [&](int rows, int columns) -> Eigen::MatrixXd {
    return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return random.normal(); });
  };
  for (const int rank : {1, 14}) {
    const Eigen::MatrixXd low = gaussian(203, rank) * gaussian(rank, 170);
    const Eigen::MatrixXd sparse =
        Eigen::MatrixXd::NullaryExpr(203, 170, [&] { return random.uniform() < 0.05 ? random.uniform(-50, 50) : 0; });
    EXPECT_LT((lowRankOf(low + sparse) - low).norm(), 1e-4 * low.norm()) << rank;
  }
}

TEST(RobustPca, TheSparseShortcutAgreesWithTheSolver) {
  for (const int band : {3, 60}) {
    const Eigen::MatrixXd d = Eigen::MatrixXd::NullaryExpr(
        150, 150, [&](Eigen::Index i, Eigen::Index j) { return std::abs(i - j) < band ? 1.0 : 0.0; });
    EXPECT_EQ(isTooSparseForLowRank(d.cast<float>().sparseView()), band == 3);
    EXPECT_EQ(lowRankOf(d).isZero(0), band == 3);
  }
}

TEST(PaperMeasures, OfIdenticalCloudsHaveTheirClosedForms) {
  const Geometry cloud = cloudOf(samples::stone(1), 700, 1);
  PaperOptions options;
  options.segment_points = 300;
  const PaperMeasures measures = measureByPaper(cloud, cloud, options);
  EXPECT_NEAR(measures.kurt, 700 - 2 + 1.0 / 699, 1e-3);
  EXPECT_NEAR(measures.lr, 0, 1e-12);
  EXPECT_NEAR(measures.corr, 1, 1e-9);
  EXPECT_EQ(measures.segments, 3);
}

TEST(PaperMeasures, AreThoseOfTheStoredMatrix) {
  const Geometry model = cloudOf(samples::stone(1), 180, 1), query = cloudOf(samples::figure(1), 140, 2);
  const PaperMeasures measures = measureByPaper(model, query);
  NaiveCpd naive(query.points, model.points, 0.1);
  naive.pose = naive.from_target * measures.registration.transform * naive.from_source.inverse();
  naive.sigma2 = std::pow(measures.registration.sigma * naive.from_target(0, 0), 2);
  const Eigen::ArrayXXd p = naive.p(), centred = p.rowwise() - p.colwise().mean();
  EXPECT_NEAR(measures.kurt / (centred.pow(4).colwise().mean() / centred.square().colwise().mean().square()).mean(), 1,
              2e-3);
  EXPECT_NEAR(measures.lr, lowRankOf(p).mean(), 0.05 * measures.lr);
  EXPECT_GT(measures.lr, 0);
  Eigen::Array3Xd x(3, p.rows()), y = naive.pose * naive.y;
  for (Eigen::Index m = 0, n = 0; m < p.rows(); ++m) {
    p.row(m).maxCoeff(&n);
    x.col(m) = naive.x.col(n);
  }
  x -= x.mean();
  y -= y.mean();
  EXPECT_NEAR(measures.corr, (x * y).sum() / std::sqrt(x.square().sum() * y.square().sum()), 1e-4);
}

TEST(PaperMeasures, SayWhenTheyThinALargeCloud) {
  const Geometry cloud = cloudOf(samples::stone(1), 900, 1);
  PaperOptions options;
  options.most_points = 400;
  const PaperMeasures measures = measureByPaper(cloud, cloud, options);
  EXPECT_EQ(measures.downsampling, Downsampling::kRandom);
  EXPECT_EQ(measures.query_points, 400);
}

TEST(Hem, ConservesWeightAndMean) {
  Cloud points =
      transformed(cloudOf(samples::figure(1), 5000, 1), Eigen::Affine3d(Eigen::Translation3d(500000, 0, 0))).points;
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  for (const Eigen::Vector3d& point : points) mean += point / 5000;
  points.emplace_back(NAN, 0, 0);
  std::size_t before = points.size();
  for (const int levels : {1, 3, 6}) {
    const std::vector<HemPoint> merged = downsampleByHem(points, {levels, 6, 0});
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();
    for (const HemPoint& point : merged) sum += point.weight * point.at.homogeneous();
    EXPECT_NEAR(sum.w(), 5000, 1e-6);
    EXPECT_LT((sum.hnormalized() - mean).norm(), 1e-6);
    EXPECT_LT(merged.size(), before / 2);
    before = merged.size();
  }
  EXPECT_EQ(downsampleByHem(Cloud(9, {1, 2, 3})).at(0).weight, 9);
}

}  // namespace
}  // namespace pcl_copydetect
