#include <pcl_copydetect/spin_images.h>

#include "support/support.h"

namespace pcl_copydetect {
namespace {

/// The mean over the places of the summed absolute difference, from 0 to 2.
double differenceOf(const std::vector<SpinImage>& a, const std::vector<SpinImage>& b) {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t k = 0; k < a[i].size(); ++k) sum += std::abs(a[i][k] - b[i][k]);
  }
  return sum / static_cast<double>(a.size());
}

TEST(SpinImages, IgnorePoseScaleNormalSignAndDensity) {
  const Geometry surface = cloudOf(samples::stone(1), 30000, 1), places = cloudOf(samples::stone(1), 60, 2);
  const std::vector<SpinImage> images = spinImages(surface.points, places.points);
  const double elsewhere = differenceOf(images, spinImages(surface.points, cloudOf(samples::stone(1), 60, 3).points));
  EXPECT_GT(elsewhere, 0.5);
  // A mirror turns every normal that has a side inside out.
  for (const Eigen::Affine3d& pose : {randomPose(1), randomPose(2, 1000), randomPose(3, -0.01)}) {
    EXPECT_LT(differenceOf(images, spinImages(transformed(surface, pose).points, transformed(places, pose).points)),
              0.01);
  }
  const Geometry lopsided =
      joined(cloudOf(samples::stone(1), 10000, 4), cloudOf(attacked(samples::stone(1), {"crop-70"}), 50000, 5));
  EXPECT_LT(differenceOf(images, spinImages(lopsided.points, places.points)), 0.2 * elsewhere);
}

TEST(SpinImages, OfAMeshComeFromItsFacesAndNotItsVertices) {
  const Geometry box = samples::box({3, 2, 1});
  EXPECT_LT(differenceOf(spinImages(box, 1.5), spinImages(cloudOf(box, 30000, 1).points, box.points, 1.5)), 0.3);
}

TEST(SpinImages, OfAPlaneLieInTheMiddleAndGrowWithTheRing) {
  const Geometry plane = samples::sheet(200, 200, [](double u, double v) { return Eigen::Vector3d(u, v, 0); });
  const std::vector<SpinImage> images = spinImages(plane.points, {{0.5, 0.5, 0}, {NAN, 0, 0}, {9, 9, 9}}, 0.4);
  for (int ring = 1; ring < 7; ++ring)
    EXPECT_NEAR(images[0][16 * ring + 7] + images[0][16 * ring + 8], (2 * ring + 1) / 64.0, 0.006);
  EXPECT_TRUE(std::isnan(images[1][0]) && std::isnan(images[2][0]));
}

}  // namespace
}  // namespace pcl_copydetect
