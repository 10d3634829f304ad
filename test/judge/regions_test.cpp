#include <pcl_copydetect/catalogue.h>

#include <set>

#include "judge/noise.h"
#include "support/support.h"

namespace pcl_copydetect {
namespace {

using Eigen::Affine3d, Eigen::Translation3d;
using testing::Contains, testing::IsEmpty;

Geometry at(const Geometry& geometry, double x, double y = 0, double z = 0) {
  return transformed(geometry, Affine3d(Translation3d(x, y, z)));
}

Geometry named(Geometry geometry, const std::string& name) {
  geometry.objects = {{name, 0}};
  return geometry;
}

/// Keeps the surface, and none of the triangles.
Geometry remeshed(const Geometry& geometry) {
  return attacked(geometry, {"subdivide-sqrt3", "simplify-60"});
}

TEST(Regions, AModelCutInFourIsAllThere) {
  const Geometry model = samples::stone(1), bed = attacked(model, {"split-4", "similarity"});
  const Match match = compare(model, bed);
  EXPECT_EQ(match.verdict, Verdict::kPartial);
  EXPECT_EQ(match.relation, Relation::kContains);
  EXPECT_THAT(describe(match), HasSubstr("the query holds the whole model, in 4 pieces"));
  double total = 0;
  for (const Region& region : match.regions) total += region.model_coverage;
  EXPECT_NEAR(total, 1, 0.05);
  EXPECT_NEAR(match.query_coverage, areaOf(model) * match.scale * match.scale / areaOf(bed), 0.05);
  EXPECT_EQ(compare(bed, model).relation, Relation::kPiece);
}

TEST(Regions, ASharedBracketIsAnOverlapAndIsNamed) {
  const Geometry bracket = transformed(samples::bracket(1), Affine3d(Eigen::Scaling(0.04)));
  const Geometry model = joined(named(samples::stone(1), "body"), named(at(bracket, 3), "mount"));
  const Geometry query = joined(named(at(bracket, 0, 6), "holder"), named(samples::knot(1), "rope"));
  const Match match = compare(model, transformed(query, randomPose(1, 7)));
  EXPECT_EQ(match.relation, Relation::kOverlap);
  ASSERT_EQ(match.regions.size(), 1);
  EXPECT_EQ(match.regions[0].model_part, "mount");
  EXPECT_EQ(match.regions[0].query_part, "holder");
  EXPECT_NEAR(match.model_coverage, areaOf(bracket) / areaOf(model), 0.03);
  EXPECT_THAT(describe(match), AllOf(HasSubstr("the two share a part"), HasSubstr("\"holder\"")));
}

TEST(Regions, ALocalChangeIsModifiedAndNotRemeshed) {
  const Geometry model = samples::bracket(2);
  const Match match = compare(model, joined(model, at(samples::tube(2.5, 7), 4, 12, 5)));
  EXPECT_EQ(match.verdict, Verdict::kPartial);
  EXPECT_EQ(match.relation, Relation::kSame);
  EXPECT_THAT(changesIn(match), AllOf(Contains("modified"), Not(Contains("remeshed"))));
  EXPECT_THAT(changesIn(compare(samples::stone(2), remeshed(samples::stone(2)))), Contains("remeshed"));
}

TEST(Regions, ALayoutOrAStockPartAccusesNobody) {
  const std::vector<std::function<Geometry(const Geometry&)>> additions{
      [](const Geometry& own) { return joined(joined(own, at(own, 60)), joined(at(own, 0, 60), at(own, 60, 60))); },
      [](const Geometry& own) { return joined(own, at(samples::tube(5, 1.5, 6), 0, 0, -2)); },
      [](const Geometry& own) { return joined(own, at(samples::ball(8), 3)); },
      [](const Geometry& own) { return attacked(own, {"base", "supports"}); }};
  for (std::uint64_t i = 0; i < 3 * additions.size(); ++i) {
    const auto& add = additions[i % additions.size()];
    const Match match = compare(add(samples::stone(i)), transformed(add(samples::stone(i + 20)), randomPose(i)));
    EXPECT_FALSE(match.flagged()) << i;
    EXPECT_GE(match.chance, 1e-6) << i;
    EXPECT_THAT(match.regions, IsEmpty());
    EXPECT_FALSE(match.relation.has_value());
  }
}

TEST(Regions, TheFacetsOfAStockTorusAreNoEvidence) {
  const auto torus = [](int rows) {
    return samples::sheet(2 * rows, rows, [](double u, double v) {
      const double out = 1 + 0.3 * std::cos(2 * M_PI * v);
      return Eigen::Vector3d(out * std::cos(2 * M_PI * u), out * std::sin(2 * M_PI * u), 0.3 * std::sin(2 * M_PI * v));
    });
  };
  for (const int rows : {20, 40})
    EXPECT_EQ(compare(torus(20), transformed(torus(rows), randomPose(1, 2))).verdict, Verdict::kInconclusive) << rows;
}

TEST(Regions, ACloudBesideAMeshIsJudgedToo) {
  const Geometry model = samples::stone(5), scene = joined(samples::knot(1), at(cloudOf(model, 6000, 1), 9));
  ASSERT_THAT(scene.loose_points, Not(IsEmpty()));
  EXPECT_EQ(compare(model, scene).relation, Relation::kContains);
  for (const bool scene_is_stored : {false, true}) {
    Catalogue catalogue;
    catalogue.add("source", scene_is_stored ? scene : model);
    EXPECT_EQ(catalogue.search(scene_is_stored ? model : scene).at(0).verdict, Verdict::kPartial);
  }
}

TEST(Search, FindsEverySourceOfAKitAndCompareRepeatsEach) {
  constexpr std::size_t kParts = 50;
  const auto part = [](std::uint64_t i) {
    return i % 2 == 0 ? samples::stone(i, 16) : transformed(samples::bracket(i), Affine3d(Eigen::Scaling(0.04)));
  };
  Catalogue catalogue;
  Geometry kit;
  for (std::size_t i = 0; i < 2 * kParts; ++i) catalogue.add(std::to_string(i), part(i));
  for (std::size_t i = 0; i < kParts; ++i) {
    const std::size_t row = i / 8, column = i % 8;
    append(kit, at(transformed(part(i), Affine3d(randomPose(i).linear())), 7.0 * static_cast<double>(row),
                   7.0 * static_cast<double>(column)));
  }
  std::set<std::size_t> found;
  for (const Hit& hit : catalogue.search(kit, 2 * kParts)) {
    found.insert(std::stoul(hit.model));
    const Match again = compare(part(std::stoul(hit.model)), kit);
    EXPECT_EQ(hit.relation, Relation::kContains) << hit.model;
    EXPECT_EQ(std::tie(hit.verdict, hit.chance, hit.model_coverage),
              std::tie(again.verdict, again.chance, again.model_coverage));
    EXPECT_EQ(hit.transform.matrix(), again.transform.matrix());
  }
  EXPECT_EQ(found.size(), kParts);
  EXPECT_LT(*found.rbegin(), kParts);
}

TEST(Search, FindsASmallRemeshedPartOfALargeModel) {
  const Geometry part = samples::stone(3);
  Catalogue catalogue;
  for (std::uint64_t i = 0; i < 10; ++i)
    catalogue.add(std::to_string(i), attacked(samples::stone(i), {"assembly-12"}, i));
  const std::vector<Hit> hits = catalogue.search(transformed(remeshed(part), randomPose(1, 0.3)));
  ASSERT_EQ(hits.size(), 1);
  EXPECT_EQ(hits[0].model, "3");
  EXPECT_EQ(hits[0].relation, Relation::kPiece);
}

TEST(Search, ManyRevisionsHideNeitherTheirModelNorAnother) {
  const Geometry model = samples::stone(1, 24), other = samples::knot(1, 120);
  Catalogue catalogue;
  catalogue.add("other", other);
  for (std::size_t i = 0; i < 60; ++i) {
    Geometry revision = model;
    revision.points[17 * i] *= 1.03;
    catalogue.add("revision " + std::to_string(i), revision);
  }
  EXPECT_THAT(catalogue.search(attacked(model, {"crop-67", "similarity"})).at(0).model, HasSubstr("revision"));
  EXPECT_THAT(catalogue.search(joined(model, at(other, 9)), 2), Contains(testing::Field(&Hit::model, "other")));
}

TEST(Residuals, SurpriseIsTheRelativeEntropyOfTwoCoins) {
  EXPECT_FLOAT_EQ(surpriseOf(1, 0.125F), 3);
  EXPECT_NEAR(surpriseOf(0.5F, 0.25F), 1 - std::log2(3.0) / 2, 1e-6);
  EXPECT_EQ(surpriseOf(0.2F, 0.3F), 0);
}

TEST(Residuals, TheNoiseIsFoundAmongUnrelatedSurfaceInAnyUnit) {
  for (const float size : {0.01F, 1.0F, 500.0F}) {
    for (const double sigma : {0.002, 0.005}) {
      Random random(1);
      std::vector<float> residuals(2000);
      for (std::size_t i = 0; i < residuals.size(); ++i)
        residuals[i] =
            size * static_cast<float>(i % 2 == 0 ? sigma * std::abs(random.normal()) : random.uniform(0, 0.4));
      const Residuals found(residuals, size);
      EXPECT_NEAR(found.noise() / size / sigma, 2, 0.9);
      EXPECT_GT(found.tolerance() / size, 2.5 * sigma);
      EXPECT_TRUE(found.haveOutliers(0.1F));
    }
  }
}

}  // namespace
}  // namespace pcl_copydetect
