#include <pcl_copydetect/identify.h>

#include <Eigen/LU>

#include "align/render.h"
#include "scan/field.h"
#include "shape/frame.h"
#include "support/process.h"

namespace pcl_copydetect {
namespace {

using Eigen::Affine3d, Eigen::Translation3d;
using Scans = InFolder;

Catalogue catalogueOf(std::size_t count, Catalogue catalogue = Catalogue()) {
  for (std::size_t i = 0; i < count; ++i) catalogue.add("m" + std::to_string(i), modelNumber(i));
  return catalogue;
}

/// The mesh through a pinhole at the origin, with a millimetre of noise.
Geometry frameShowing(const Geometry& scene) {
  const Mesh mesh{Frame().inward(transformed(scene, Affine3d(Translation3d(0, 0, -1))).points), scene.triangles};
  const Camera camera{{-0.5F, -0.4F}, 1 / 500.0F, 500, 400, 1};
  Geometry frame;
  Random random(1);
  for (const SeenPoint& point : seenPoints(mesh, Pose::Identity(), camera, render(mesh, Pose::Identity(), camera))) {
    frame.points.emplace_back((point.at.cast<double>() + Eigen::Vector3d::UnitZ()) * (1 + 0.001 * random.normal()));
  }
  return frame;
}

Affine3d placeOf(std::uint64_t seed, double scale = 0.08) {
  return Translation3d(0.1, -0.05, 0.8) * Affine3d(scale * Random(seed).rotation());
}

Geometry scanOf(std::size_t model, std::uint64_t seed) {
  return frameShowing(transformed(modelNumber(model), placeOf(seed)));
}

void expectFound(const std::vector<Candidate>& candidates, std::size_t model, const Affine3d& place) {
  ASSERT_FALSE(candidates.empty());
  EXPECT_EQ(candidates[0].model, "m" + std::to_string(model));
  EXPECT_TRUE(candidates[0].verified) << model << " " << candidates[0].pose->fit;
  EXPECT_LT(gapOn(modelNumber(model).points, candidates[0].pose.value().transform * place, Affine3d::Identity()), 0.08);
}

TEST_F(Scans, NameTheirModelAsTheyCome) {
  const Identifier identifier(catalogueOf(10));
  for (std::size_t model = 0; model < 10; ++model) {
    SCOPED_TRACE(model);
    expectFound(identifier.identify(scanOf(model, model)), model, placeOf(model));
    EXPECT_THAT(identifier.identify(scanOf(model + 50, model)),
                AllOf(testing::SizeIs(10), Each(testing::Field(&Candidate::verified, false))));
  }
  expectFound(identifier.identify(scanOf(2, 1), {10, 1 / 0.08}), 2, placeOf(1));
  for (const double wrong : {2 / 0.08, 1e30, 1e-30}) {
    EXPECT_FALSE(identifier.identify(scanOf(2, 1), {10, wrong}).at(0).verified);
    EXPECT_FALSE(identifier.identify(modelNumber(2), {10, wrong}).at(0).verified);
  }

  Geometry spoilt = attacked(scanOf(4, 1), {"crop-20"});
  for (std::size_t i = 0; i < spoilt.points.size(); i += 40) spoilt.points[i] *= i % 80 == 0 ? 1.3 : NAN;
  expectFound(identifier.identify(spoilt), 4, placeOf(1));

  Geometry with_zeros = scanOf(4, 1);
  with_zeros.points.resize(3 * with_zeros.points.size(), Eigen::Vector3d::Zero());
  expectFound(identifier.identify(with_zeros), 4, placeOf(1));

  const Affine3d world = randomPose(3, 1000);
  Geometry moved = transformed(scanOf(6, 1), world);
  expectFound(identifier.identify(moved), 6, world * placeOf(1));
  moved.viewpoint = world.translation();
  expectFound(identifier.identify(moved), 6, world * placeOf(1));

  const Affine3d between = placeOf(1) * placeOf(2).inverse();
  expectFound(identifier.identify(joined(scanOf(8, 1), transformed(scanOf(8, 2), between))), 8, placeOf(1));
  expectFound(identifier.identify(cloudOf(modelNumber(8), 9000, 1, 0.005)), 8, Affine3d::Identity());
  EXPECT_THAT(errorOf([&] { identifier.identify(cloudOf(modelNumber(8), 9, 1)); }), HasSubstr("too few"));
}

TEST_F(Scans, ThePapersRetrieverRanksOnItsOwn) {
  const Identifier identifier(catalogueOf(10));
  for (const ScanMethod method : {ScanMethod::kRtf, ScanMethod::kRtfUnary}) {
    int first = 0;
    for (std::size_t model = 0; model < 10; ++model) {
      const std::vector<Candidate> candidates = identifier.identify(scanOf(model, model), {3, std::nullopt, method});
      EXPECT_EQ(candidates.size(), 3);
      EXPECT_TRUE(candidates[0].pose);
      first += candidates[0].model == "m" + std::to_string(model) ? 1 : 0;
    }
    EXPECT_GE(first, 8);
  }
}

TEST_F(Scans, FollowAdditionsAndRemovalsWithoutRetrainingAll) {
  Catalogue catalogue = catalogueOf(6, Catalogue("a.db", Catalogue::Open::kOrCreate));
  std::size_t largest_job = 0;
  const Progress progress = [&](std::size_t /*done*/, std::size_t total) {
    return largest_job = std::max(largest_job, total), true;
  };
  const Identifier identifier(catalogue, progress);
  EXPECT_GE(std::exchange(largest_job, 0), 6);
  catalogue.add("m20", modelNumber(20));
  catalogue.remove("m2");
  expectFound(identifier.identify(scanOf(20, 1)), 20, placeOf(1));
  EXPECT_EQ(largest_job, 0);  // the callback was for the constructor only
  catalogue.add("m20", modelNumber(22));
  const Identifier later(catalogue, progress);
  EXPECT_EQ(largest_job, 1);
  for (const std::string method : {"default", "rtf", "rtf-unary"}) {
    const Finished finished = run("identify a.db " + save("scan.pcd", scanOf(2, 1)) + " --json --method " + method);
    EXPECT_EQ(finished.lines().at(0)["matches"].size(), 6);
    EXPECT_THAT(finished.out, Not(HasSubstr("\"m2\"")));
  }
}

TEST_F(Scans, OfATableGiveEachObjectLargestFirst) {
  const Identifier identifier(catalogueOf(6));
  const Affine3d table = Translation3d(0, 0, 1) * Affine3d(Eigen::AngleAxisd(2.5, Eigen::Vector3d::UnitX()));
  const Affine3d large = table * Translation3d(-0.17, 0, 0.09) * Eigen::Scaling(0.08),
                 small = table * Translation3d(0.2, 0, 0.06) * Eigen::Scaling(0.05);
  const Geometry top = transformed(samples::box({0.9, 0.7, 0.001}), table);
  const Geometry floor = transformed(samples::box({3, 2, 0.001}), table * Translation3d(0, 0, -0.5));
  const Geometry wall = transformed(samples::box({3, 0.001, 2}), table * Translation3d(0, 0.36, 0.9));
  const Geometry things = joined(transformed(modelNumber(0), large), transformed(modelNumber(4), small));
  for (const Geometry& room : {top, joined(top, floor), joined(top, wall)}) {
    const std::vector<SceneObject> objects = identifier.identifyScene(frameShowing(joined(room, things)));
    std::string found;
    for (const SceneObject& object : objects) {
      found += std::to_string(object.points.points.size()) + " points: " + describe(object.candidates) + "\n";
    }
    ASSERT_EQ(objects.size(), 2) << found;
    expectFound(objects[0].candidates, 0, large);
    expectFound(objects[1].candidates, 4, small);
  }
  EXPECT_TRUE(identifier.identifyScene(frameShowing(top)).empty());

  catalogueOf(6, Catalogue("a.db", Catalogue::Open::kOrCreate));
  const std::vector<nlohmann::json> lines =
      run("identify a.db --scene --json --aligned all.pcd " + save("frame.pcd", frameShowing(joined(top, things))))
          .lines();
  EXPECT_EQ(readGeometry("all.pcd").points.size(), lines.at(0)["points"].get<int>() + lines.at(1)["points"].get<int>());
}

TEST(Field, ConjugateGradientsAgreeWithADenseSolve) {
  const Points patches = Frame().inward(cloudOf(samples::ball(), 150, 1).points);
  const Field field(patches, 0.5F);
  const Eigen::VectorXf penalties = field.penalties(Frame().inward(cloudOf(samples::ball(), 150, 2).points));
  Eigen::MatrixXd v = Eigen::MatrixXd::Zero(150, 150);
  for (Eigen::Index e = 0; e < penalties.size(); ++e) {
    const auto& [i, j] = field.edges()[e];
    v(i, j) = v(j, i) = penalties[e];
  }
  EXPECT_GT(v.rowwise().sum().maxCoeff(), 1);
  EXPECT_LT(v.rowwise().sum().maxCoeff(), 0.9 / 0.1);
  const Eigen::VectorXd unary = Eigen::VectorXd::LinSpaced(150, 0, 40).array().sin().abs();
  const Eigen::VectorXd dense = (0.9 * Eigen::MatrixXd::Identity(150, 150) + 0.1 * v).lu().solve(0.9 * unary);
  EXPECT_LT((field.solve(penalties, unary.cast<float>()).cast<double>() - dense).norm(), 2e-3 * dense.norm());
}

}  // namespace
}  // namespace pcl_copydetect
