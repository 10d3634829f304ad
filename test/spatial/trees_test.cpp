#include <hwy/highway.h>

#include "describe/keypoints.h"
#include "shortlist/descriptor_tree.h"
#include "spatial/point_tree.h"
#include "spatial/triangle_tree.h"
#include "support/support.h"

namespace pcl_copydetect {
namespace {

/// Runs on every instruction set that this processor has.
class Kernels : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

Points randomPoints(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  Points points(count);
  for (Eigen::Vector3f& point : points) point = random.uniformVector(-1, 1).cast<float>();
  return points;
}

TEST_P(Kernels, NearestPointsAreThoseOfBruteForce) {
  for (const std::size_t count : {1, 17, 1000}) {
    const Points points = randomPoints(count, count);
    const PointTree tree(reordered(points, kdOrder(points, kPointsPerLeaf)));
    for (const Eigen::Vector3f& query : randomPoints(30, 0)) {
      std::vector<float> truth;
      for (const Eigen::Vector3f& point : points) truth.push_back((point - query).squaredNorm());
      std::sort(truth.begin(), truth.end());
      std::array<Neighbour, 5> near{};
      ASSERT_EQ(tree.nearest(query, 10, near.data(), near.size()), std::min(count, near.size()));
      for (std::size_t i = 0; i < std::min(count, near.size()); ++i) EXPECT_NEAR(near[i].distance2, truth[i], 1e-5);
    }
  }
}

TEST_P(Kernels, DistancesToABoxHaveTheirClosedForm) {
  // The finer box is cut into cells.
  for (const std::size_t rounds : {2, 7}) {
    const Geometry box = attacked(samples::box({1, 0.6, 0.2}), std::vector<std::string>(rounds, "subdivide-midpoint"));
    const Points vertices = Frame().inward(box.points);
    const TriangleTree tree(vertices, box.triangles);
    for (const Eigen::Vector3f& query : randomPoints(500, 1)) {
      const Eigen::Vector3f beyond = query.cwiseAbs() - Eigen::Vector3f(0.5F, 0.3F, 0.1F);
      const float truth = beyond.maxCoeff() > 0 ? beyond.cwiseMax(0).norm() : -beyond.maxCoeff();
      EXPECT_NEAR(std::sqrt(tree.closest(query, 10).value().distance2), truth, 1e-5);
      EXPECT_FALSE(tree.closest(query, 0.99F * truth));
    }
  }
}

TEST_P(Kernels, SpectraIgnoreTurnsAndMirrors) {
  const Points points = Frame().inward(cloudOf(samples::figure(1), 1500, 1).points);
  Points turned = points;
  for (Eigen::Vector3f& point : turned) point = -2 * Random(1).rotation().cast<float>() * point;
  const Spectrum spectrum = spectrumOf(PointTree(points), {0, 0, 0}, 1);
  EXPECT_GT(spectrum.tail(10).norm(), 0.01);
  EXPECT_LT((spectrum - spectrumOf(PointTree(turned), {0, 0, 0}, 2)).norm(), 1e-3);
}

TEST_P(Kernels, DescriptorSearchFindsEachDescriptorWithItsExactDistance) {
  Random random(1);
  std::vector<LabelledDescriptor> descriptors(5000);
  for (std::size_t i = 0; i < descriptors.size(); ++i) {
    descriptors[i].label = i;
    for (std::int8_t& value : descriptors[i].descriptor)
      value = static_cast<std::int8_t>(i < 2000 ? 7 : random.uniform(-120, 120));
  }
  const DescriptorIndex index(descriptors);
  for (std::size_t i = 2000; i < descriptors.size(); i += 97) {
    Descriptor query = descriptors[i].descriptor;
    query[5] += 3;
    query[40] -= 4;
    const DescriptorHit hit = index.nearest({query}, 3).at(0).at(0);
    EXPECT_EQ(hit.label, i);
    EXPECT_EQ(hit.distance2, 25);
  }
}

INSTANTIATE_TEST_SUITE_P(All, Kernels, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& test) { return hwy::TargetName(test.param); });

TEST(SpreadOrder, IsAPermutationWhosePrefixesAreEven) {
  std::vector<std::uint32_t> order = spreadOrder(1000);
  EXPECT_NEAR(std::count_if(order.begin(), order.begin() + 64, [](std::uint32_t i) { return i < 250; }), 16, 1);
  std::sort(order.begin(), order.end());
  for (std::uint32_t i = 0; i < 1000; ++i) ASSERT_EQ(order.at(i), i);
}

}  // namespace
}  // namespace pcl_copydetect
