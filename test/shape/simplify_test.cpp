#include <pcl_copydetect/simplify.h>

#include "support/support.h"

namespace pcl_copydetect {
namespace {

TEST(Simplified, KeepsTheSurfaceWithFewerTrianglesOrPoints) {
  const Geometry ball = simplified(samples::ball(48), 1000);
  EXPECT_LE(ball.triangles.size(), 1000);
  EXPECT_LT(ball.points.size(), 600);
  EXPECT_NEAR(areaOf(ball), 4 * M_PI, 0.2);
  EXPECT_GT(simplified(samples::ball(48), 4).triangles.size(), 50) << "a tetrahedron is no ball";
  EXPECT_EQ(simplified(cloudOf(ball, 900, 1), 100).points.size(), 100);
  EXPECT_THROW(simplified(Geometry(), 100), Error);
}

}  // namespace
}  // namespace pcl_copydetect
