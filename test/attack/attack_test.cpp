#include <pcl_copydetect/attack.h>
#include <pcl_copydetect/compare.h>

#include <set>

#include "shape/shape.h"
#include "support/support.h"

namespace pcl_copydetect {
namespace {

TEST(Attacks, DoWhatTheirNamesSay) {
  const Geometry ball = samples::ball();
  const auto after = [&](const char* name) { return Attack(name).apply(ball, 1); };
  EXPECT_NEAR(areaOf(after("crop-30")) / areaOf(ball), 0.7, 0.01);
  EXPECT_NEAR(after("simplify-40").triangles.size(), 0.6 * ball.triangles.size(), 4);
  EXPECT_EQ(after("subdivide-loop").triangles.size(), 4 * ball.triangles.size());
  EXPECT_EQ(after("subdivide-sqrt3").triangles.size(), 3 * ball.triangles.size());
  EXPECT_NEAR(areaOf(after("subdivide-midpoint")), areaOf(ball), 1e-4);
  EXPECT_LT(areaOf(after("smooth-50")), areaOf(after("smooth-10")));
  EXPECT_NE(after("reorder").points, ball.points);
  EXPECT_EQ(after("reorder").bounds().max(), ball.bounds().max());
  std::set<double> levels;
  for (const Eigen::Vector3d& point : after("quantise-3").points) levels.insert(point.x());
  EXPECT_EQ(levels.size(), 8);
  double farthest = 0;
  const Geometry noisy = after("noise-0.5");
  for (std::size_t i = 0; i < ball.points.size(); ++i)
    farthest = std::max(farthest, (noisy.points[i] - ball.points[i]).cwiseAbs().maxCoeff());
  EXPECT_NEAR(farthest, 0.005, 1e-4);
  for (const Eigen::Vector3d& point : after("scan").points)
    EXPECT_NEAR((point - Eigen::Vector3d(0, 0, 0.8)).norm(), 0.125, 0.008);
}

TEST(Attacks, AScansTransformLaysItOnItsModel) {
  const Eigen::Vector3d sides(60, 40, 20);
  const Eigen::Affine3d placed = randomPose(1);
  const auto [frame, transform] = Attack("scan").applyWithTruth(transformed(samples::box(sides), placed), 1);
  ASSERT_TRUE(transform);
  const Eigen::Affine3d onto_box = placed.inverse() * transform.value_or(Eigen::Affine3d::Identity());
  double sum = 0;
  for (const Eigen::Vector3d& point : frame.points)
    sum += std::abs(((onto_box * point).cwiseAbs() - sides / 2).maxCoeff());
  // The sensor's noise is 0.5% of the diagonal.
  EXPECT_LT(sum / frame.points.size(), 0.005 * sides.norm());
  EXPECT_FALSE(Attack("noise-1").applyWithTruth(samples::box(sides), 1).transform);
}

TEST(Attacks, CutAndBuildWithoutLosingSurface) {
  const Geometry ball = samples::ball(48);
  const auto after = [&](const char* name) { return Attack(name).apply(ball, 1); };
  // Two halves of a unit ball gain a disc each, and four quarters two half discs each.
  EXPECT_NEAR(areaOf(after("split-2")), 6 * M_PI, 0.1);
  EXPECT_GT(areaOf(after("split-4")), 7.5 * M_PI);
  EXPECT_GT(after("split-4").bounds().sizes().x(), 4);
  const auto kept_of_ball = [&](const Geometry& edited) {
    const std::vector<float> distances = distancesToModel(edited, cloudOf(ball, 2000, 1), Eigen::Affine3d::Identity());
    return static_cast<double>(std::count_if(distances.begin(), distances.end(), [](float d) { return d < 1e-4F; })) /
           2000;
  };
  EXPECT_NEAR(kept_of_ball(after("graft-30")), 0.3, 0.04);
  for (const char* name : {"supports", "base", "assembly-3"}) {
    EXPECT_EQ(kept_of_ball(after(name)), 1) << name;
    EXPECT_GT(areaOf(after(name)), 1.3 * areaOf(ball)) << name;
  }
  EXPECT_NEAR(after("base").bounds().min().z(), -1.5, 0.01);
}

TEST(Attacks, AreSeededAndTakeMeshesThatAreNoManifolds) {
  const Geometry fan{
      {{0, 0, 0}, {0, 0, 1}, {1, 0, 0}, {0, 1, 0}, {-1, -1, 0}}, {{0, 1, 2}, {0, 1, 3}, {0, 1, 4}}, {}, ""};
  for (const Attack& attack : hm25Attacks())
    EXPECT_EQ(attack.apply(fan, 5).points, attack.apply(fan, 5).points) << attack.name();
  EXPECT_NE(Attack("noise-1").apply(fan, 5).points, Attack("noise-1").apply(fan, 6).points);
  EXPECT_EQ(hm25Attacks().size(), 21);
  for (const char* name : {"crop", "crop-100", "crop--5", "mirror-2", "melt"})
    EXPECT_THROW(Attack{name}, std::invalid_argument) << name;
}

}  // namespace
}  // namespace pcl_copydetect
