#include "report/pose_error.h"

#include <numbers>

#include "support/support.h"

namespace pcl_copydetect {
namespace {

double errorAfter(const Geometry& model, const auto& slip) {
  const Eigen::Affine3d truth = randomPose(1, 1000);
  return poseError(model, Eigen::Affine3d(slip) * truth, truth);
}

TEST(PoseError, IsTheDistanceInRadii) {
  const Geometry ball = transformed(samples::ball(48), Eigen::Affine3d(Eigen::Scaling(20.0)));
  EXPECT_NEAR(errorAfter(ball, Eigen::Translation3d(3, 0, 4)), 0.25, 0.005);
  EXPECT_NEAR(errorAfter(ball, Eigen::Scaling(0.8)), 0.25, 0.005);
}

TEST(PoseError, ForgivesSymmetriesButNoMirroring) {
  const auto turn = [](double angle) { return Eigen::AngleAxisd(angle, Eigen::Vector3d::UnitZ()); };
  const Geometry box = samples::box({3, 2, 1});
  EXPECT_LT(errorAfter(box, turn(std::numbers::pi)), 1e-4);
  EXPECT_LT(errorAfter(samples::tube(1, 3), turn(1)), 0.01);
  EXPECT_GT(errorAfter(box, turn(std::numbers::pi / 2)), kRightPose);
  EXPECT_GT(errorAfter(samples::stone(1), turn(std::numbers::pi)), kRightPose);
  EXPECT_GT(errorAfter(box, Eigen::Scaling(-1.0)), kRightPose);
}

}  // namespace
}  // namespace pcl_copydetect
