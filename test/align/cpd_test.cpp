#include <omp.h>
#include <pcl_copydetect/cpd.h>

#include "support/naive_cpd.h"

namespace pcl_copydetect {
namespace {

const Eigen::Affine3d kMove =
    Eigen::Translation3d(1, -2, 3) * Eigen::AngleAxisd(0.5, Eigen::Vector3d(1, 2, 2) / 3) * Eigen::Scaling(1.3);

Cloud sourceOf(std::size_t count) {
  return cloudOf(samples::stone(1), count, 1).points;
}

Cloud targetOf(std::size_t count) {
  return transformed(cloudOf(samples::stone(1), count, 2, 0.005), kMove).points;
}

TEST(Cpd, EachStepIsTheEquations) {
  for (const double outliers : {0.0, 0.1, 0.6}) {
    const Cloud source = sourceOf(150), target = targetOf(203);
    NaiveCpd naive(source, target, outliers);
    CpdOptions options;
    std::tie(options.accelerate, options.tolerance, options.outlier_weight) = std::tuple(false, 0, outliers);
    for (options.max_iterations = 1; options.max_iterations <= 25; ++options.max_iterations) {
      naive.step();
      const CpdResult result = alignByCpd(source, target, options);
      EXPECT_LT(gapOn(source, result.transform, naive.transform()), 2e-3) << options.max_iterations;
      EXPECT_NEAR(result.sigma / naive.sigma(), 1, 3e-3) << options.max_iterations;
    }
  }
}

TEST(Cpd, AccelerationEndsWhereTheEquationsDo) {
  const Cloud source = sourceOf(600), target = targetOf(600);
  NaiveCpd naive(source, target, 0.1);
  for (int i = 0; i < 150; ++i) naive.step();
  EXPECT_LT(gapOn(source, alignByCpd(source, target).transform, naive.transform()), 0.01);
}

TEST(Cpd, ProbabilitiesAndCorrespondencesAreTheEquations) {
  const Cloud source = sourceOf(120), target = targetOf(170);
  NaiveCpd naive(source, target, 0.1);
  for (int i = 0; i < 20; ++i) naive.step();
  CpdResult result;
  std::tie(result.transform, result.sigma) = std::pair(naive.transform(), naive.sigma());
  const Eigen::MatrixXd p = naive.p();
  EXPECT_LT((Eigen::MatrixXf(cpdProbabilities(source, target, result)).cast<double>() - p).cwiseAbs().maxCoeff(), 5e-4);
  const std::vector<CpdCorrespondence> pairs = cpdCorrespondences(source, target, result);
  EXPECT_EQ(pairs.size(), source.size());
  for (const CpdCorrespondence& pair : pairs)
    EXPECT_NEAR(p(pair.source, pair.target), p.row(pair.source).maxCoeff(), 5e-4);
}

TEST(Cpd, RecoversThePoseAmongOutliersAndNan) {
  Cloud source = sourceOf(5000), target = targetOf(6000);
  Random random(1);
  for (int i = 0; i < 400; ++i) target.push_back(kMove * random.uniformVector(-2, 2));
  target[7].x() = NAN;
  const CpdResult result = alignByCpd(source, target);
  EXPECT_EQ(result.stop, CpdStop::kConverged);
  EXPECT_LT(gapOn(source, result.transform, kMove), 0.02);
}

TEST(Cpd, AnExactCopyFarFromTheOriginEndsExactly) {
  const Eigen::Affine3d far = Eigen::Translation3d(500000, 5500000, 0) * kMove;
  const Geometry source{sourceOf(800), {}, {}, ""};
  const CpdResult result = alignByCpd(source.points, transformed(source, far).points);
  EXPECT_EQ(result.stop, CpdStop::kExactFit);
  EXPECT_LT(gapOn(source.points, result.transform, far), 1e-5);
}

TEST(Cpd, PointsWithoutAPartnerDoNotSpoilAnExactFit) {
  for (std::size_t missing = 1; missing < 10; ++missing) {
    const CpdResult result =
        alignByCpd(sourceOf(800 - missing), transformed({sourceOf(800), {}, {}, ""}, kMove).points);
    EXPECT_EQ(result.stop, CpdStop::kExactFit);
    EXPECT_LT(gapOn(sourceOf(800), result.transform, kMove), 1e-5);
  }
}

TEST(Cpd, HonoursScaleBoundsGuessAndLimit) {
  const Cloud source = sourceOf(500);
  CpdOptions options;
  std::tie(options.min_scale, options.max_scale) = std::pair(0.5, 1.1);
  EXPECT_NEAR(alignByCpd(source, targetOf(500), options).scale, 1.1, 1e-9);
  const Eigen::Affine3d flipped(Eigen::AngleAxisd(3, Eigen::Vector3d::UnitX()));
  options = {};
  options.guess = Eigen::AngleAxisd(0.2, Eigen::Vector3d::UnitY()) * flipped;
  EXPECT_LT(
      gapOn(source, alignByCpd(source, transformed({source, {}, {}, ""}, flipped).points, options).transform, flipped),
      1e-4);
  options.max_iterations = 2;
  EXPECT_EQ(alignByCpd(source, targetOf(500), options).stop, CpdStop::kIterationLimit);
  options.progress = [](std::size_t, std::size_t) { return false; };
  EXPECT_THROW(alignByCpd(source, targetOf(500), options), Cancelled);
}

TEST(Cpd, ThreadsChangeNothing) {
  omp_set_num_threads(1);
  const CpdResult one = alignByCpd(sourceOf(9000), targetOf(9000));
  omp_set_num_threads(3);
  EXPECT_EQ(alignByCpd(sourceOf(9000), targetOf(9000)).transform.matrix(), one.transform.matrix());
}

TEST(Cpd, DegenerateCloudsGiveAResultOrAnError) {
  Cloud ring, line;
  for (int i = 0; i < 100; ++i) {
    ring.emplace_back(std::cos(i * M_PI / 50), std::sin(i * M_PI / 50), 0);
    line.emplace_back(i, 0, 0);
  }
  for (const Cloud& source : {ring, line}) {
    for (const Cloud& target : {ring, line}) EXPECT_TRUE(alignByCpd(source, target).transform.matrix().allFinite());
  }
  EXPECT_THAT(errorOf([&] { alignByCpd(Cloud(9, {1, 2, 3}), ring); }), HasSubstr("no extent"));
}

}  // namespace
}  // namespace pcl_copydetect
