#include "support/ray_caster.h"

namespace pcl_copydetect::cell {
namespace {

using Eigen::Affine3d, Eigen::Isometry3d, Eigen::Translation3d, Eigen::Vector3d;

/// A stepped plate with a notch, which has a left and a right hand.
Geometry plate() {
  const Geometry base = samples::prism({{-30, -20}, {30, -20}, {30, 5}, {12, 20}, {-8, 20}, {-8, 8}, {-30, 8}}, 10);
  return joined(base, transformed(samples::prism({{0, -15}, {24, -15}, {6, 10}}, 8), Affine3d(Translation3d(0, 0, 9))));
}

const Vector3d kBossTop(-20, -8, 11);

Geometry withBoss(const Vector3d& centre) {
  return joined(plate(), transformed(samples::box({8, 8, 12}), Affine3d(Translation3d(centre))));
}

Identifier identifierOf(const std::map<std::string, Geometry>& models) {
  Catalogue catalogue = partsUpTo(3);
  for (const auto& [name, model] : models) catalogue.add(name, model);
  return Identifier(catalogue);
}

/// The candidates for the model scanned on its own, and for it on a table.
std::array<std::vector<Candidate>, 2> seen(const Identifier& identifier, const Geometry& model, const Isometry3d& pose,
                                           std::uint64_t seed = 1) {
  const Geometry mesh = placed(model, pose);
  return {identifier.identify(Sensor().shoot({mesh}, seed).frame, kToScale),
          identifier.identifyScene(Sensor().shoot({mesh, table()}, seed).frame, kToScale).at(0).candidates};
}

std::vector<std::string> verifiedIn(const std::vector<Candidate>& candidates) {
  std::vector<std::string> names;
  for (const Candidate& candidate : candidates) {
    if (candidate.verified) names.push_back(candidate.model);
  }
  return names;
}

TEST(Verification, OfNearVariantsOnlyTheRightOneIsVerified) {
  const std::map<std::string, Geometry> variants{
      {"plain", plate()},
      {"boss", withBoss({-20, -8, 5})},
      {"longer", transformed(plate(), Affine3d(Eigen::Scaling(1.06, 1., 1.)))},
      {"mirrored", transformed(plate(), Affine3d(Eigen::Scaling(-1., 1., 1.)))}};
  const Identifier all = identifierOf(variants);
  double angle = 0;
  for (const auto& [name, model] : variants) {
    SCOPED_TRACE(name);
    std::map<std::string, Geometry> others = variants;
    others.erase(name);
    const Isometry3d pose = at({10, -5, 5}, turned(angle += 1.3));
    for (const std::vector<Candidate>& candidates : seen(all, model, pose)) {
      EXPECT_THAT(verifiedIn(candidates), testing::ElementsAre(name)) << describe(candidates);
      EXPECT_LT(poseError(model, fitOf(candidates[0]).pose, pose), 0.4);
      EXPECT_LT(fitOf(candidates[0]).chance, 1e-3);
      EXPECT_LT(gapOn(model.points, fitOf(candidates[0]).transform * fitOf(candidates[0]).pose,
                      Affine3d(Eigen::Scaling(1000.))),
                1);
    }
    for (const std::vector<Candidate>& candidates : seen(identifierOf(others), model, pose))
      EXPECT_THAT(verifiedIn(candidates), testing::IsEmpty());
  }
}

TEST(Verification, ANearMissSaysWhereItDiffers) {
  const Geometry boss = withBoss({-20, -8, 5});
  for (const bool scan_has_it : {true, false}) {
    const Identifier identifier = identifierOf({{"other", scan_has_it ? plate() : boss}});
    for (const std::vector<Candidate>& candidates : seen(identifier, scan_has_it ? boss : plate(), at({0, 0, 5}))) {
      const ScanDifference difference = fitOf(candidates.at(0)).differences.at(0);
      EXPECT_EQ(difference.kind, scan_has_it ? ScanDifference::kExtra : ScanDifference::kMissing);
      EXPECT_LT((difference.centre - kBossTop).norm(), 3);
      EXPECT_NEAR(difference.area, 70, 35);
      EXPECT_THAT(describe(candidates), HasSubstr("nearly other"));
    }
  }
}

TEST(Verification, AViewThatCannotTellVariantsApartNamesThem) {
  const Geometry underneath = withBoss({10, -5, -3});
  for (const auto& candidates : seen(identifierOf({{"a", plate()}, {"b", underneath}}), underneath, at({0, 0, 9}))) {
    EXPECT_THAT(verifiedIn(candidates), testing::IsEmpty());
    EXPECT_THAT(candidates.at(0).indistinguishable, testing::ElementsAre(candidates[0].model == "a" ? "b" : "a"));
    EXPECT_THAT(describe(candidates), HasSubstr("cannot tell"));
  }
  // One shape that is in the catalogue twice is no such case.
  const Identifier twice = identifierOf({{"a", plate()}, {"b", transformed(plate(), randomPose(1))}});
  for (const auto& candidates : seen(twice, plate(), at({0, 0, 5}))) {
    EXPECT_THAT(verifiedIn(candidates), testing::SizeIs(1));
    EXPECT_THAT(describe(candidates), HasSubstr("the same shape as"));
  }
}

Geometry knob() {
  std::vector<Eigen::Vector2d> outline;
  for (int i = 0; i < 36; ++i) {
    const double angle = 2 * M_PI * i / 36;
    outline.emplace_back((22 + 7 * std::cos(3 * angle)) * Eigen::Vector2d(std::cos(angle), std::sin(angle)));
  }
  return joined(samples::prism(outline, 12), transformed(samples::tube(7, 10, 36), Affine3d(Translation3d(0, 0, 10))));
}

TEST(Verification, SymmetricPartsAndViewsGiveAllTheirPoses) {
  const auto marked = [](double height) {
    return joined(knob(), transformed(samples::box({6, 6, 6}), Affine3d(Translation3d(18, 0, height))));
  };
  // A mark on top settles the turn; one underneath does not.
  for (const auto& [model, count] : {std::pair(knob(), 3), std::pair(marked(7), 1), std::pair(marked(-7), 3)}) {
    const Identifier identifier = identifierOf({{"knob", model}});
    for (const double angle : {0.3, 2.6, 4.4}) {
      for (const std::vector<Candidate>& candidates : seen(identifier, model, at({0, 0, 10}, turned(angle)))) {
        EXPECT_THAT(verifiedIn(candidates), testing::ElementsAre("knob"));
        std::vector<Isometry3d> poses = fitOf(candidates[0]).alternatives;
        poses.push_back(fitOf(candidates[0]).pose);
        EXPECT_EQ(poses.size(), count);
        for (int third = 0; third < count; ++third) {
          const Isometry3d truth = at({0, 0, 10}, turned(angle + third * 2 * M_PI / 3));
          EXPECT_TRUE(
              std::ranges::any_of(poses, [&](const auto& pose) { return poseError(model, pose, truth) < 0.5; }));
        }
      }
    }
  }
}

TEST(Verification, AFlatPartSeenFaceOnKeepsStill) {
  const Geometry flat = samples::prism({{-30, -20}, {30, -20}, {30, 5}, {12, 20}, {-8, 20}, {-8, 8}, {-30, 8}}, 4);
  const Identifier identifier = identifierOf({{"flat", flat}});
  const Isometry3d pose = Translation3d(0.002, 0.001, 0.5) * Isometry3d(turned(0.4));
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const std::vector<Candidate> candidates =
        identifier.identify(Sensor().shoot({placed(flat, pose)}, seed).frame, kToScale);
    EXPECT_THAT(verifiedIn(candidates), testing::ElementsAre("flat"));
    const Isometry3d error = pose.inverse() * fitOf(candidates[0]).pose;
    EXPECT_LT(1000 * error.translation().norm(), 0.07);
    EXPECT_LT(Eigen::AngleAxisd(error.linear()).angle() * 180 / M_PI, 0.1);
  }
}

}  // namespace
}  // namespace pcl_copydetect::cell
