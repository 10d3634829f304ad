#include <pcl_copydetect/catalogue.h>

#include "align/rod.h"
#include "support/deformers.h"
#include "support/process.h"

namespace pcl_copydetect {
namespace {

using testing::Contains, testing::StartsWith;

Geometry remeshed(const Geometry& geometry) {
  return attacked(geometry, {"subdivide-sqrt3", "simplify-60"});
}

Geometry disguised(const Geometry& geometry) {
  return transformed(geometry, randomPose(3, 7));
}

struct Edit {
  std::string word;
  Geometry geometry;
};

std::vector<Edit> editsOf(const Geometry& model) {
  return {{"bent by", bent(model, 0.4)},
          {"twisted by", twisted(model, 0.5)},
          {"tapered by", tapered(model, 0.25)},
          {"stretched by", transformed(model, Eigen::Affine3d(Eigen::Scaling(1.0, 1.9, 1.0)))},
          {"sculpted", sculpted(model, 1)},
          {"re-posed", posed(model, 0.8)}};
}

TEST(Deformed, EachEditIsFoundAndNamedWithOrWithoutItsTriangles) {
  const Geometry model = creature(1);
  for (const auto& [word, edited] : editsOf(model)) {
    for (const Geometry& query : {disguised(edited), disguised(remeshed(edited))}) {
      const Match match = compare(model, query), back = compare(query, model);
      EXPECT_TRUE(match.deformed && back.deformed) << word;
      EXPECT_EQ(match.verdict, Verdict::kPartial) << word;
      EXPECT_EQ(match.relation, Relation::kSame) << word;
      EXPECT_THAT(changesIn(match), Contains(StartsWith(word)));
      EXPECT_GT(std::min(match.model_coverage, match.query_coverage), 0.8) << word;
      EXPECT_EQ(match.model_coverage, back.query_coverage) << word;
    }
  }
}

TEST(Deformed, AHalfIsFoundToo) {
  const Geometry model = creature(1);
  for (const auto& [word, edited] : editsOf(model)) {
    const Match match = compare(model, disguised(attacked(remeshed(edited), {"crop-40"})));
    EXPECT_TRUE(match.flagged()) << word;
    EXPECT_NEAR(match.model_coverage, 0.6, 0.2) << word;
  }
}

TEST(Deformed, TheAngleIsThatOfTheEdit) {
  // The creature is 3.2 long.
  const Match match = compare(creature(1), remeshed(twisted(creature(1), M_PI / 2 / 3.2)));
  EXPECT_THAT(match.deformations, testing::ElementsAre(testing::MatchesRegex("twisted by (8[789]|9[0-3]) degrees")));
}

TEST(Deformed, SmoothingThatShrinksIsFound) {
  const Geometry model = samples::figure(4);
  const Match match = compare(model, disguised(attacked(model, {"smooth-60"})));
  EXPECT_TRUE(match.deformed);
  EXPECT_THAT(changesIn(match), Contains("smoothed"));
}

TEST(Deformed, LandmarksAreWhereTheEditTookThem) {
  const Geometry model = creature(1);
  const Match match = compare(model, disguised(remeshed(posed(model, 0.8))));
  Geometry places;
  for (const Landmark& landmark : match.landmarks) places.points.push_back(landmark.model);
  const Cloud truth = disguised(posed(places, 0.8)).points;
  std::size_t right = 0;
  for (std::size_t i = 0; i < truth.size(); ++i)
    right += (truth[i] - match.landmarks[i].query).norm() < 7 * 0.05 ? 1 : 0;
  EXPECT_GT(truth.size(), 100);
  EXPECT_GT(right, 0.85 * static_cast<double>(truth.size()));
}

TEST(Deformed, OtherShapesOfOneBuildOnOneMeshAreNotCopies) {
  for (std::uint64_t seed = 2; seed < 8; ++seed) {
    for (const double relief : {0.3, 0.1}) {
      const Geometry other = creature(seed, relief);
      for (const Geometry& query : {other, posed(other, 0.5), bent(other, 0.3)})
        EXPECT_FALSE(compare(creature(1, relief), query).flagged()) << seed << ' ' << relief;
    }
  }
}

TEST(Deformed, RigidCopiesAreNotCalledDeformed) {
  for (const char* attack : {"noise-0.5", "crop-30", "simplify-80", "graft-50", "supports", "split-3", "smooth-10"}) {
    const Match match = compare(creature(1), disguised(attacked(creature(1), {attack})));
    EXPECT_TRUE(match.flagged() && !match.deformed) << attack;
  }
}

TEST(Deformed, SearchFindsThemAndRanksAPlainCopyFirst) {
  Catalogue catalogue;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) catalogue.add(std::to_string(seed), creature(seed));
  for (const auto& [word, edited] : editsOf(creature(5))) {
    const std::vector<Hit> hits = catalogue.search(disguised(remeshed(edited)));
    ASSERT_EQ(hits.size(), 1) << word;
    EXPECT_TRUE(hits[0].model == "5" && hits[0].deformed) << word;
  }
  catalogue.add("posed", posed(creature(5), 0.8));
  EXPECT_EQ(catalogue.search(attacked(posed(creature(5), 0.8), {"noise-0.5"})).at(0).model, "posed");
}

using DeformedFiles = InFolder;

TEST_F(DeformedFiles, AreNeverDuplicates) {
  save("heap/model.ply", creature(1));
  for (const auto& [word, edited] : editsOf(creature(1))) save("heap/" + word + ".ply", edited);
  EXPECT_THAT(run("dedup heap --json").lines(), testing::IsEmpty());
  EXPECT_EQ(run("compare heap/model.ply heap/re-posed.ply --json").lines().at(0)["deformed"], true);
}

TEST(Rod, IsTheClosedFormOfABendAndUndoesItself) {
  Rod bend;
  bend.turn = {0, 0, 0.5F};
  Rod all;
  std::tie(all.turn, all.drift, all.taper) =
      std::tuple(Eigen::Vector3f(0.3F, 0.2F, -0.2F), Eigen::Vector3f(0.1F, 0, 0.1F), 0.2F);
  const Geometry points = cloudOf(creature(1), 50, 1);
  for (std::size_t i = 0; i < points.points.size(); ++i) {
    const Eigen::Vector3f point = points.points[i].cast<float>();
    EXPECT_LT((bend(point).cast<double>() - bent(points, 0.5).points[i]).norm(), 1e-5);
    EXPECT_LT((all.straightened(all(point)) - point).norm(), 1e-4);
  }
}

}  // namespace
}  // namespace pcl_copydetect
