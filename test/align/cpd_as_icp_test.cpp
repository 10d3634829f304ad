#include <pcl/point_types.h>
#include <pcl_copydetect/coherent_point_drift.h>

#include "support/pcl_clouds.h"
#include "support/support.h"

namespace pcl_copydetect {
namespace {

using Eigen::Affine3d, pcl::PointXYZ;

const Affine3d kNudge =
    Eigen::Translation3d(0.02, -0.02, 0.01) * Eigen::AngleAxisd(0.09, Eigen::Vector3d(2, -1, 2) / 3);

/// The points of a model between two values of x.
Cloud sliceOf(std::uint64_t model, std::uint64_t seed, double low = -9, double high = 9) {
  Cloud slice;
  for (const Eigen::Vector3d& point : cloudOf(samples::stone(model), 10'000, seed, 0.001).points) {
    if (point.x() > low && point.x() < high) slice.push_back(point);
  }
  return slice;
}

Cloud moved(const Cloud& points, const Affine3d& transform) {
  return transformed({points, {}, {}, ""}, transform).points;
}

TEST(CpdAsIcp, IsRightWhereCloudsOverlapInPartOrHaveOutliers) {
  for (std::uint64_t model = 1; model <= 4; ++model) {
    const Cloud whole = sliceOf(model, 1), other = sliceOf(model, 2);
    Cloud strewn = other, far = other;
    Random random(model);
    while (strewn.size() < 14'000) strewn.push_back(random.uniformVector(-1.5, 1.5));
    far.emplace_back(1e4, 0, 0);
    const std::vector<std::pair<Cloud, Cloud>> cases{{sliceOf(model, 1, 0), other},
                                                     {whole, sliceOf(model, 2, 0)},
                                                     {sliceOf(model, 1, -0.4), sliceOf(model, 2, -9, 0.4)},
                                                     {whole, strewn},
                                                     {strewn, whole},
                                                     {whole, far},
                                                     {far, whole}};
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const auto& [source, target] = cases[i];
      // Neither with a guess nor without one may it leave the place, or change the scale.
      CpdOptions options;
      options.guess = kNudge;
      EXPECT_LT(gapOn(whole, alignByCpd(source, target, options).transform, Affine3d::Identity()), 0.01)
          << model << ' ' << i;
      EXPECT_LT(gapOn(whole, alignByCpd(moved(source, kNudge), target).transform * kNudge, Affine3d::Identity()), 0.01)
          << model << ' ' << i;
    }
  }
}

TEST(CpdAsIcp, FindsAPartFromFarOff) {
  const Affine3d away = Eigen::Translation3d(5, 5, 0) * Eigen::AngleAxisd(0.4, Eigen::Vector3d::UnitZ());
  const Cloud part = sliceOf(1, 1, -0.4);
  EXPECT_LT(gapOn(part, alignByCpd(moved(part, away), sliceOf(1, 2)).transform * away, Affine3d::Identity()), 0.01);
}

/// Keeps the pairs within a distance, as the rejectors of pcl_registration do.
class Rejector : public pcl::registration::CorrespondenceRejector {
 public:
  explicit Rejector(float limit) : limit_(limit) {}

  void getRemainingCorrespondences(const pcl::Correspondences& all, pcl::Correspondences& kept) override {
    kept.clear();
    std::copy_if(all.begin(), all.end(), std::back_inserter(kept),
                 [&](const auto& pair) { return pair.distance < limit_ * limit_; });
  }

 protected:
  void applyRejection(pcl::Correspondences& kept) override {
    getRemainingCorrespondences(*input_correspondences_, kept);
  }

 private:
  float limit_;
};

class CpdSetters : public testing::Test {
 protected:
  /// Returns how far from its place the source ends.
  double alignFrom(const Affine3d& start) {
    cpd.setInputSource(toCloud<PointXYZ>({moved(source, start), {}, {}, ""}));
    cpd.setInputTarget(toCloud<PointXYZ>({sliceOf(1, 2), {}, {}, ""}));
    pcl::PointCloud<PointXYZ> output;
    cpd.align(output);
    return gapOn(source, Affine3d(cpd.getFinalTransformation().cast<double>()) * start, Affine3d::Identity());
  }

  Cloud source = sliceOf(1, 1, -0.3);
  Affine3d away{Eigen::Translation3d(6, 0, 0)};
  CoherentPointDrift<PointXYZ, PointXYZ> cpd;
};

TEST_F(CpdSetters, PointsBeyondTheCorrespondenceDistanceNeverCorrespond) {
  cpd.setMaxCorrespondenceDistance(0.2);
  EXPECT_LT(alignFrom(kNudge), 0.01);
  EXPECT_TRUE(cpd.hasConverged());
  EXPECT_NEAR(alignFrom(away), 6, 1e-5);
  EXPECT_FALSE(cpd.hasConverged());
}

TEST_F(CpdSetters, RejectorsDecideWhichPairsCount) {
  cpd.addCorrespondenceRejector(std::make_shared<Rejector>(0.2F));
  EXPECT_LT(alignFrom(kNudge), 0.01);
  cpd.addCorrespondenceRejector(std::make_shared<Rejector>(0.0F));
  EXPECT_NEAR(alignFrom(kNudge), gapOn(source, kNudge, Affine3d::Identity()), 1e-5);
  EXPECT_FALSE(cpd.hasConverged());
}

TEST_F(CpdSetters, EpsilonsAndTheLimitEndItEarly) {
  alignFrom(kNudge);
  const int unhurried = cpd.getIterations();
  cpd.setTransformationEpsilon(1e-3);
  alignFrom(kNudge);
  EXPECT_LT(cpd.getIterations(), unhurried);
  cpd.setTransformationEpsilon(0);
  cpd.setEuclideanFitnessEpsilon(0.9);
  alignFrom(kNudge);
  EXPECT_LT(cpd.getIterations(), unhurried);
  cpd.setMaximumIterations(1);
  alignFrom(kNudge);
  EXPECT_EQ(cpd.getIterations(), 1);
  EXPECT_EQ(cpd.getStopReason(), CpdStop::kIterationLimit);
  EXPECT_TRUE(cpd.hasConverged());
}

TEST_F(CpdSetters, WhatCannotBeHonouredFailsLoudly) {
  cpd.setRANSACIterations(10);
  EXPECT_THAT(errorOf([&] { alignFrom(kNudge); }), HasSubstr("cannot use RANSAC"));
}

TEST(CpdClasses, TheAffineAndNonrigidOnesMovePointsAndNormals) {
  const Affine3d stretch(Eigen::Scaling(1.3, 0.9, 1.0));
  const Geometry points = cloudOf(samples::stone(1), 1500, 1);
  const auto source = toCloud<pcl::PointNormal>(points),
             target = toCloud<pcl::PointNormal>(transformed(points, stretch));
  for (pcl::PointNormal& point : *source) point.getNormalVector3fMap() = Eigen::Vector3f(0.6F, 0.8F, 0);
  const auto check = [&](auto registration) {
    registration.setInputSource(source);
    registration.setInputTarget(target);
    pcl::PointCloud<pcl::PointNormal> output, again = *source;
    registration.align(output);
    registration.applyTo(again);
    EXPECT_LT((output[9].getVector3fMap() - (*target)[9].getVector3fMap()).norm(), 1e-3);
    EXPECT_TRUE(
        output[9].getNormalVector3fMap().isApprox(Eigen::Vector3f(0.6F / 1.3F, 0.8F / 0.9F, 0).normalized(), 0.02F));
    EXPECT_EQ(again[9].getVector3fMap(), output[9].getVector3fMap());
  };
  check(AffineCoherentPointDrift<pcl::PointNormal, pcl::PointNormal>());
  check(NonrigidCoherentPointDrift<pcl::PointNormal, pcl::PointNormal>());
}

}  // namespace
}  // namespace pcl_copydetect
