#include <pcl_copydetect/catalogue.h>

#include "support/support.h"

namespace pcl_copydetect {
namespace {

using testing::ElementsAre, testing::IsEmpty;

std::vector<std::string> flaggedBy(const Catalogue& catalogue, const Geometry& query,
                                   const SearchOptions& options = {}) {
  std::vector<std::string> names;
  for (const Hit& hit : catalogue.search(query, options)) {
    if (hit.flagged()) names.push_back(hit.model);
  }
  return names;
}

/// A rock that is distinctive enough to accuse whoever uses it.
Geometry base() {
  return transformed(samples::stone(77, 24), Eigen::Affine3d(Eigen::Scaling(1.3)));
}

Geometry onBase(const Geometry& figure, std::uint64_t turn = 0) {
  return joined(base(),
                transformed(figure, Eigen::Translation3d(0, 0, 1.9) * Eigen::Affine3d(Random(turn).rotation())));
}

Geometry design(std::uint64_t number) {
  return samples::stone(number, 20);
}

class Stock : public testing::Test {
 protected:
  void SetUp() override {
    for (std::uint64_t i = 1; i <= 3; ++i) catalogue_.add("m" + std::to_string(i), onBase(design(i)));
  }
  void addStock() { catalogue_.add("base", transformed(base(), randomPose(5, 3)), {.stock = true}); }

  Catalogue catalogue_;
};

TEST_F(Stock, AccusesNoOneWhoUsesIt) {
  const std::vector<Geometry> innocent{base(), onBase(design(50)), transformed(onBase(design(51)), randomPose(1, 20)),
                                       attacked(onBase(design(52)), {"simplify-50", "noise-0.2"}),
                                       cloudOf(onBase(design(53)), 30000, 1, 0.001)};
  for (const Geometry& upload : innocent) EXPECT_THAT(flaggedBy(catalogue_, upload), Not(IsEmpty()));
  addStock();
  for (std::size_t i = 0; i < innocent.size(); ++i) EXPECT_THAT(catalogue_.search(innocent[i]), IsEmpty()) << i;
}

TEST_F(Stock, HidesNoCopy) {
  addStock();
  const std::vector<Hit> whole = catalogue_.search(transformed(onBase(design(2)), randomPose(2, 0.1)));
  ASSERT_EQ(whole.size(), 1);
  EXPECT_EQ(whole[0].model, "m2");
  EXPECT_EQ(whole[0].verdict, Verdict::kCopy);
  EXPECT_THAT(flaggedBy(catalogue_, design(3)), ElementsAre("m3"));
  EXPECT_THAT(flaggedBy(catalogue_, attacked(onBase(design(1)), {"simplify-50", "noise-0.2"})), ElementsAre("m1"));
}

TEST_F(Stock, AHitPointsAtTheDesignAndNotAtTheBase) {
  addStock();
  const Geometry turned = onBase(design(1), 9);
  const std::vector<Hit> hits = catalogue_.search(turned);
  ASSERT_EQ(hits.size(), 1);
  const Eigen::Translation3d up(0, 0, 1.9);
  const Eigen::Affine3d truth =
      up * Eigen::Affine3d(Random(0).rotation()) * (up * Eigen::Affine3d(Random(9).rotation())).inverse();
  EXPECT_LT(gapOn(turned.points, hits[0].transform, truth), 0.02);
  EXPECT_NEAR(hits[0].query_coverage, areaOf(design(1)) / areaOf(turned), 0.05);
}

TEST_F(Stock, ItsUsersCannotCrowdOutASource) {
  for (std::uint64_t i = 4; i < 40; ++i) catalogue_.add("m" + std::to_string(i), onBase(design(i)));
  addStock();
  EXPECT_THAT(flaggedBy(catalogue_, onBase(attacked(design(33), {"simplify-40"}), 4), {.top = 2}), ElementsAre("m33"));
}

TEST_F(Stock, IsSurelyFoundWhenItIsSmallAndRepeated) {
  const auto with_nuts = [](Geometry body) {
    for (int i = 0; i < 4; ++i)
      append(body, transformed(base(), Eigen::Translation3d(1.6, 0.7 * i - 1, 0) * Eigen::Scaling(0.15)));
    return body;
  };
  catalogue_.add("machine", with_nuts(samples::knot(1)));
  EXPECT_THAT(flaggedBy(catalogue_, with_nuts(design(60))), testing::Contains("machine"));
  addStock();
  EXPECT_THAT(flaggedBy(catalogue_, with_nuts(design(60))), IsEmpty());
}

TEST(Except, ManyOfTheUploadersOwnCannotHideAnothersModel) {
  Catalogue catalogue;
  const Geometry upload = attacked(design(1), {"crop-30", "noise-0.2"});
  for (int i = 0; i < 40; ++i) catalogue.add("own" + std::to_string(i), upload, {.tags = {{"owner", "eve"}}});
  catalogue.add("original", design(1), {.tags = {{"owner", "ada"}, {"licence", "CC BY"}}});
  const std::vector<Hit> hits = catalogue.search(upload, {.top = 1, .except = {{"owner", "eve"}}});
  ASSERT_EQ(hits.size(), 1);
  EXPECT_EQ(hits[0].model, "original");
  EXPECT_EQ(hits[0].tags, (Tags{{"owner", "ada"}, {"licence", "CC BY"}}));
  EXPECT_THAT(catalogue.search(upload, {.except = {{"owner", "eve"}, {"licence", "CC BY"}}}), IsEmpty());
}

TEST(Cancelling, EndsASearchAndLeavesTheCatalogueUsable) {
  Catalogue catalogue;
  catalogue.add("m", design(1));
  EXPECT_THROW(catalogue.search(design(1), {.progress = [](std::size_t, std::size_t) { return false; }}), Cancelled);
  EXPECT_THAT(
      flaggedBy(catalogue, design(1), {.progress = [](std::size_t done, std::size_t total) { return done <= total; }}),
      ElementsAre("m"));
}

}  // namespace
}  // namespace pcl_copydetect
