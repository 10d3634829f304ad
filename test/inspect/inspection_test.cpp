#include <omp.h>
#include <pcl_copydetect/surface_inspection.h>

#include <ranges>

#include "support/block.h"
#include "support/deformers.h"
#include "support/pcl_clouds.h"

namespace pcl_copydetect {
namespace {

using block::Bump;
using testing::SizeIs;

constexpr InspectOptions kFromMetres{.tolerance = 0.5, .scale = 1000};

void expectOnly(const Bump& bump, const Inspection& result) {
  EXPECT_FALSE(result.pass);
  ASSERT_THAT(result.defects, SizeIs(1)) << describe(result);
  const Defect& defect = result.defects[0];
  EXPECT_LT((defect.centre - bump.centre).norm(), 1);
  EXPECT_NEAR(defect.deviation / bump.height, 1, 0.12);
  EXPECT_NEAR(defect.area / bump.areaBeyond(result.options.tolerance), 1, 0.2);
  EXPECT_EQ(result.max, defect.deviation);
}

TEST(Inspection, PassesAGoodPartThroughNoiseAndStrays) {
  for (const int seed : {1, 2, 3}) {
    const Eigen::Affine3d camera = block::camera(2 * seed);
    const double noise = 0.15 * seed;
    const Geometry scan = block::frame(camera, noise, Bump(), seed);
    const Inspection result = inspect(block::model(), scan, kFromMetres);
    EXPECT_TRUE(result.pass) << describe(result);
    EXPECT_LT(gapOn(block::model().points, result.transform * camera.inverse(), Eigen::Affine3d::Identity()),
              noise / 3);
    EXPECT_NEAR(result.mean, 0, 0.02);
    EXPECT_LT(result.rms, noise);
    EXPECT_NEAR(result.strays.size(), 0.002 * scan.points.size(), 0.0015 * scan.points.size());
  }
}

TEST(Inspection, MeasuresDentsAndBossesWithoutBeingDraggedByThem) {
  for (const double height : {-9.0, -1.5, 1.5, 12.0}) {
    SCOPED_TRACE(height);
    const Bump bump{.height = height, .radius = 14};
    const Geometry scan = block::frame(block::camera(), 0.1, bump);
    const Inspection result = inspect(block::model(), scan, kFromMetres);
    expectOnly(bump, result);
    EXPECT_LT(gapOn(block::model().points, result.transform * block::camera().inverse(), Eigen::Affine3d::Identity()),
              0.1);
  }
}

TEST(Inspection, TakesAFusedCloudInAnyPose) {
  const Bump dent{.height = -2};
  const Eigen::Affine3d pose = randomPose(4, 1e-3);
  const Inspection result =
      inspect(block::model(), transformed(mapped(cloudOf(block::model(), 40'000, 1, 0.05), dent), pose), kFromMetres);
  expectOnly(dent, result);
  EXPECT_GT(result.seen, 0.95);
  EXPECT_NEAR(result.noise, 0.05, 0.01);
  EXPECT_TRUE((result.transform.linear() / 1000).isUnitary(1e-12));
}

TEST(Inspection, KnowsTheOutsideHoweverTheModelIsWound) {
  const Bump boss{.height = 2};
  const Geometry scan = mapped(cloudOf(block::model(), 20'000, 1), boss);
  for (const std::size_t stride : {1, 2}) {
    Geometry model = block::model();
    for (Triangle& triangle : model.triangles | std::views::stride(stride)) std::swap(triangle[0], triangle[1]);
    expectOnly(boss, inspect(model, scan, {.tolerance = 0.5}));
  }
}

TEST(Inspection, GivesTheStatisticsOfAnOffsetSphere) {
  const Geometry ball = transformed(samples::ball(96), Eigen::Affine3d(Eigen::Scaling(50.0)));
  for (const double offset : {-0.75, 0.3}) {
    const Inspection result = inspect(ball, transformed(ball, randomPose(1, 1 + offset / 50)), {.tolerance = 0.5});
    EXPECT_EQ(result.pass, std::abs(offset) < 0.5);
    for (const double value : {result.mean, result.max}) EXPECT_NEAR(value, offset, 0.05);
    for (const double value : {result.rms, result.p95}) EXPECT_NEAR(value, std::abs(offset), 0.03);
    if (!result.pass) {
      EXPECT_NEAR(result.defects.at(0).area / (4 * std::numbers::pi * std::pow(50 + offset, 2)), 1, 0.05);
    }
  }
}

TEST(Inspection, DoesNotFitShrinkageAway) {
  const Geometry shrunk = transformed(block::model(), randomPose(2, 0.985));
  const Inspection result = inspect(block::model(), shrunk, {.tolerance = 0.1});
  EXPECT_TRUE(result.fits && !result.pass);
  // Each face moves by 1.5% of its height, and those heights times the areas are three times the volume.
  double volume = 0;
  const Geometry model = block::model();
  for (const auto& [a, b, c] : model.triangles)
    volume += model.points[a].dot(model.points[b].cross(model.points[c])) / 6;
  EXPECT_NEAR(result.mean, -0.015 * 3 * volume / areaOf(model), 0.02);
  EXPECT_THAT(describe(result), HasSubstr("1.5% smaller"));
  EXPECT_TRUE(inspect(model, shrunk, {.tolerance = 1.5}).pass);
}

TEST(Inspection, FindsAHoleThatWasNotDrilled) {
  constexpr double kRadius = 6, kTolerance = 0.5;
  // A disc, turned from the corners of its section.
  const auto disc = [](double bore) {
    const std::array<Eigen::Vector2d, 4> section{{{bore, -10}, {50, -10}, {50, 10}, {bore, 10}}};
    Geometry mesh;
    for (std::size_t i = 0; i < section.size(); ++i) {
      append(mesh, samples::sheet(1, 96, [&](double along, double turn) {
               const Eigen::Vector2d at = section[i] + along * (section[(i + 1) % section.size()] - section[i]);
               return Eigen::AngleAxisd(2 * std::numbers::pi * std::fmod(turn, 1), Eigen::Vector3d::UnitZ()) *
                      Eigen::Vector3d(at[0], 0, at[1]);
             }));
    }
    return cleaned(mesh);
  };
  const Geometry scan = transformed(cloudOf(disc(0), 60'000, 1, 0.03), randomPose(1));
  const Inspection result = inspect(disc(kRadius), scan, {.tolerance = kTolerance});
  ASSERT_THAT(result.defects, SizeIs(2));
  for (const Defect& end : result.defects) {
    EXPECT_LT((end.centre.cwiseAbs() - Eigen::Vector3d(0, 0, 10)).norm(), 1);
    EXPECT_NEAR(end.deviation, kRadius, 0.2 * kRadius);
    EXPECT_NEAR(end.area / (std::numbers::pi * std::pow(kRadius - kTolerance, 2)), 1, 0.2);
  }
}

TEST(Inspection, MeasuresADentThatIsNearerToTheFarSideOfAWall) {
  const Bump dent{.height = -20, .radius = 22, .centre = {0, 0, block::kTop}};
  const Inspection result = inspect(block::model(), block::frame(block::camera(), 0.05, dent), kFromMetres);
  EXPECT_NEAR(result.max, dent.height, 0.5);
}

TEST(Inspection, PassesTheInsideOfAModelSeenThroughItsOpening) {
  // A jar without thickness, of which nearly all that can be seen is the outside.
  const Geometry jar = samples::sheet(40, 80, [](double down, double turn) {
    const double polar = std::lerp(0.3, std::numbers::pi, down), around = 2 * std::numbers::pi * std::fmod(turn, 1);
    return Eigen::Vector3d(60 * std::sin(polar) * std::cos(around), 40 * std::sin(polar) * std::sin(around),
                           -50 * std::cos(polar));
  });
  const Eigen::Vector3d eye(0, 0, -5000);
  Geometry scan = cloudOf(jar, 30'000, 1);
  std::erase_if(scan.points,
                [](const Eigen::Vector3d& p) { return p.z() > 0 && std::hypot(p.x() / 60, p.y() / 40) > 0.25; });
  scan.viewpoint = eye;
  const Inspection result = inspect(jar, scan, {.tolerance = 0.5});
  EXPECT_TRUE(result.pass) << describe(result);
}

TEST(Inspection, SaysHowMuchWasSeen) {
  const Geometry model = block::model();
  double facing = 0;
  for (const auto& [a, b, c] : model.triangles) {
    const Eigen::Vector3d area = (model.points[b] - model.points[a]).cross(model.points[c] - model.points[a]) / 2;
    if (area.dot(block::camera().translation() - model.points[a]) > 0) facing += area.norm();
  }
  EXPECT_NEAR(inspect(model, block::frame(block::camera(), 0.1, Bump()), kFromMetres).seen, facing / areaOf(model),
              0.04);
}

TEST(Inspection, PassesAViewThatIsPartlyHidden) {
  Geometry scan = block::frame(block::camera(), 0.1, Bump());
  std::erase_if(scan.points, [](const Eigen::Vector3d& point) { return point.x() > 0.01; });
  const Inspection result = inspect(block::model(), scan, kFromMetres);
  EXPECT_TRUE(result.pass) << describe(result);
}

TEST(Inspection, SaysWhenTheScanIsOfSomethingElse) {
  const Geometry stone = samples::stone(1);
  for (const Geometry& other : {samples::knot(1), attacked(stone, {"mirror"})}) {
    const Inspection result = inspect(stone, cloudOf(other, 10'000, 1), {.tolerance = 0.005});
    EXPECT_FALSE(result.pass);
    EXPECT_GT(result.transform.linear().determinant(), 0);
    EXPECT_THAT(describe(result), HasSubstr("not of this model"));
  }
}

TEST(Inspection, SaysWhenTheScaleIsWrong) {
  const Geometry scan = block::frame(block::camera(), 0.1, Bump());
  for (const double scale : {1.0, 25.4, 500.0, 1300.0, 1e6}) {
    const Inspection result = inspect(block::model(), scan, {.tolerance = 0.5, .scale = scale});
    EXPECT_FALSE(result.pass) << scale;
    EXPECT_THAT(describe(result), HasSubstr("scale")) << scale;
  }
  const Inspection result =
      inspect(samples::stone(1), cloudOf(samples::stone(1), 10'000, 1), {.tolerance = 0.01, .scale = 2});
  EXPECT_NEAR(result.size.value_or(0), 2, 0.01);
}

TEST(Inspection, RefusesWhatCannotBeMeasured) {
  const Geometry model = block::model(), cloud = cloudOf(model, 1000, 1);
  EXPECT_THAT(errorOf([&] { inspect(model, cloud, {}); }), HasSubstr("tolerance"));
  EXPECT_THAT(errorOf([&] { inspect(model, cloud, {.tolerance = 1, .scale = NAN}); }), HasSubstr("scale"));
  EXPECT_THAT(errorOf([&] { inspect(cloud, cloud, {.tolerance = 1}); }), HasSubstr("the model: must be a mesh"));
  EXPECT_THAT(errorOf([&] { inspect(model, cloudOf(model, 20, 1), {.tolerance = 1}); }), HasSubstr("too few points"));
}

TEST(Inspection, DoesNotDependOnTheNumberOfThreads) {
  const Geometry scan = block::frame(block::camera(), 0.2, Bump{.height = 2});
  const auto with = [&](int threads) {
    const int before = omp_get_max_threads();
    omp_set_num_threads(threads);
    const Inspection result = inspect(block::model(), scan, kFromMetres);
    omp_set_num_threads(before);
    return result.deviations;
  };
  EXPECT_EQ(with(1), with(3));
}

TEST(SurfaceInspection, KeepsTheOrderOfACloudWithUnmeasuredPixels) {
  const Bump boss{.height = 3};
  const auto cloud = toCloud<pcl::PointXYZ>(block::frame(block::camera(), 0, boss));
  (*cloud)[7].x = NAN;
  SurfaceInspection<pcl::PointXYZ> inspection;
  inspection.setInputTarget(block::model());
  inspection.setInputSource(cloud);
  inspection.setScale(1000);
  inspection.setTolerance(0.5);
  const Inspection result = inspection.compute();
  expectOnly(boss, result);
  ASSERT_THAT(result.deviations, SizeIs(cloud->size()));
  EXPECT_TRUE(std::isnan(result.deviations[7]));
  for (std::size_t i = 0; i < cloud->size(); ++i) {
    const Eigen::Vector3d point = block::camera() * (*cloud)[i].getVector3fMap().cast<double>();
    if ((point - boss.centre).norm() < 10 && !std::ranges::binary_search(result.strays, i)) {
      ASSERT_NEAR(result.deviations[i], point.z() - block::kTop, 0.05);
    }
  }
}

}  // namespace
}  // namespace pcl_copydetect
