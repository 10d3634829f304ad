#include <omp.h>
#include <pcl_copydetect/cpd.h>

#include "support/naive_cpd.h"
#include "support/process.h"

namespace pcl_copydetect {
namespace {

Cloud pointsOf(std::size_t count, std::uint64_t seed, double noise = 0) {
  return cloudOf(samples::stone(1), count, seed, noise).points;
}

Cloud sheared(Cloud points) {
  const Eigen::Matrix3d linear{{1.3, 0.2, 0}, {-0.1, 0.8, 0.15}, {0.1, 0, 1.1}};
  for (Eigen::Vector3d& point : points) point = linear * point + Eigen::Vector3d(4, -2, 1);
  return points;
}

Cloud warped(Cloud points) {
  for (Eigen::Vector3d& p : points)
    p = 2 * (p + 0.12 * Eigen::Vector3d(std::sin(p.y() + 1), std::sin(p.z()), std::cos(p.x())));
  return points;
}

double meanGap(const Cloud& a, const Cloud& b) {
  double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) total += (a[i] - b[i]).norm();
  return total / static_cast<double>(a.size());
}

CpdOptions optionsFor(CpdModel model) {
  CpdOptions options;
  options.model = model;
  return options;
}

TEST(CpdModels, EachStepIsTheEquations) {
  for (const CpdModel model : {CpdModel::kAffine, CpdModel::kNonrigid}) {
    const Cloud source = pointsOf(150, 1), target = warped(pointsOf(203, 2, 0.005));
    CpdOptions options = optionsFor(model);
    std::tie(options.accelerate, options.tolerance, options.beta, options.lambda) = std::tuple(false, 0, 1.5, 3);
    NaiveCpd naive(source, target, options.outlier_weight);
    for (options.max_iterations = 1; options.max_iterations <= 20; ++options.max_iterations) {
      model == CpdModel::kAffine ? naive.stepAffine() : naive.stepNonrigid(options.beta, options.lambda);
      const CpdResult result = alignByCpd(source, target, options);
      const Eigen::Matrix3Xd moved = naive.from_target.inverse() * naive.movedSource();
      EXPECT_LT(meanGap(result.apply(source), {moved.colwise().begin(), moved.colwise().end()}), 3e-3)
          << options.max_iterations;
      EXPECT_NEAR(result.sigma / naive.sigma(), 1, 5e-3) << options.max_iterations;
    }
  }
}

TEST(CpdModels, AnAffineCopyEndsExactly) {
  const Cloud source = pointsOf(3000, 1);
  const CpdResult result = alignByCpd(source, sheared(source), optionsFor(CpdModel::kAffine));
  EXPECT_LT(meanGap(result.apply(source), sheared(source)), 1e-4);
  EXPECT_TRUE(result.field.centres.empty());
}

TEST(CpdModels, TheWarpCarriesOtherPointsAndItsDerivativeIsItsSlope) {
  Cloud target = warped(pointsOf(20'000, 2, 0.002));
  target.emplace_back(1e5, 0, 0);
  const CpdResult result = alignByCpd(pointsOf(20'000, 1), target, optionsFor(CpdModel::kNonrigid));
  const Cloud others = pointsOf(500, 3);
  EXPECT_EQ(result.stop, CpdStop::kConverged);
  EXPECT_LT(meanGap(result.apply(others), warped(others)),
            0.04);  // 2% of the radius, nearly all of it along the surface
  const Eigen::Vector3d step(1e-4, -2e-4, 1e-4);
  const Cloud ends = result.apply({others[0] - step, others[0] + step});
  EXPECT_LT((ends[1] - ends[0] - 2 * result.derivativeAt(others[0]) * step).norm(), 1e-7);
}

TEST(CpdModels, CorrespondencesAreThoseAfterTheWarp) {
  const Cloud source = pointsOf(600, 1), target = warped(source);
  const std::vector<CpdCorrespondence> pairs =
      cpdCorrespondences(source, target, alignByCpd(source, target, optionsFor(CpdModel::kNonrigid)));
  ASSERT_EQ(pairs.size(), source.size());
  for (const CpdCorrespondence& pair : pairs) EXPECT_EQ(pair.source, pair.target);
}

TEST(CpdModels, ThreadsChangeNothing) {
  const Cloud source = pointsOf(5000, 1), target = warped(pointsOf(5000, 2));
  omp_set_num_threads(1);
  const CpdResult one = alignByCpd(source, target, optionsFor(CpdModel::kNonrigid));
  omp_set_num_threads(3);
  EXPECT_EQ(alignByCpd(source, target, optionsFor(CpdModel::kNonrigid)).field.weights, one.field.weights);
}

TEST(CpdModels, FlatAndTinyCloudsGiveFiniteResults) {
  Cloud ring;
  for (int i = 0; i < 100; ++i) ring.emplace_back(std::cos(i * M_PI / 50), std::sin(i * M_PI / 50), 0);
  for (const CpdModel model : {CpdModel::kRigid, CpdModel::kAffine, CpdModel::kNonrigid}) {
    for (const Cloud& source : {ring, Cloud{{0, 0, 0}, {1, 0, 0}}, pointsOf(5, 1)}) {
      for (const Eigen::Vector3d& point : alignByCpd(source, ring, optionsFor(model)).apply(source))
        EXPECT_TRUE(point.allFinite());
    }
  }
}

using CpdTool = InFolder;

TEST_F(CpdTool, SavesTheSourceAsEachModelMovesIt) {
  const Cloud source = pointsOf(600, 1);
  save("source.ply", Geometry{source, {}, {}, ""});
  for (const auto& [model, target] : {std::pair("affine", sheared(source)), std::pair("nonrigid", warped(source))}) {
    save("target.ply", Geometry{target, {}, {}, ""});
    EXPECT_EQ(shell(std::string("pcl_cpd source.ply target.ply moved.ply --model ") + model).status, 0);
    EXPECT_LT(meanGap(readGeometry("moved.ply").points, target), 1e-3) << model;
  }
  EXPECT_THAT(shell("pcl_cpd source.ply target.ply moved.ply --model affine --scale 1").err,
              HasSubstr("--model rigid"));
}

TEST(CpdModels, RefuseWhatOnlyTheRigidModelCanHonour) {
  CpdOptions options = optionsFor(CpdModel::kAffine);
  options.max_distance = 1;
  EXPECT_THAT(errorOf([&] { alignByCpd(pointsOf(9, 1), pointsOf(9, 2), options); }), HasSubstr("need the rigid model"));
}

}  // namespace
}  // namespace pcl_copydetect
