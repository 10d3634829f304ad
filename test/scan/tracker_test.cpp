#include "support/ray_caster.h"

namespace pcl_copydetect::cell {
namespace {

/// On a belt that carries it 3 mm and turns it 2 degrees in each frame.
Eigen::Isometry3d poseAt(std::size_t lane, int frame) {
  const Eigen::Vector3d place(3.0 * frame - 40, 45.0 * static_cast<double>(lane) - 45, 28);
  return at(place + Eigen::Vector3d(lane == 1 ? 55 : -15, 0, 0), turned(0.035 * frame) * Random(lane).rotation());
}

/// The ids of the verified objects by their lanes, whose poses are checked.
std::map<std::size_t, std::size_t> idsIn(Tracker& tracker, const std::map<std::size_t, std::size_t>& parts, int frame,
                                         double within = 0.4) {
  std::vector<Geometry> meshes{table()};
  for (const auto& [lane, number] : parts) meshes.push_back(placed(part(number), poseAt(lane, frame)));
  std::map<std::size_t, std::size_t> ids;
  for (const SceneObject& object : tracker.track(Sensor().shoot(meshes, frame).frame)) {
    for (const auto& [lane, number] : parts) {
      const Candidate& best = object.candidates.at(0);
      if (best.verified && poseError(part(number), fitOf(best).pose, poseAt(lane, frame)) < within)
        ids[lane] = object.id.value_or(SIZE_MAX);
    }
  }
  return ids;
}

TEST(Tracker, FollowsObjectsAndSearchesOnlyForWhatIsNewOrLost) {
  using Ids = std::map<std::size_t, std::size_t>;
  Tracker tracker(Identifier(partsUpTo(5)), kToScale);
  Ids ids = idsIn(tracker, {{0, 1}, {1, 1}}, 0);
  ASSERT_EQ(ids.size(), 2);
  EXPECT_NE(ids[0], ids[1]);
  for (int frame = 1; frame < 6; ++frame) EXPECT_EQ(idsIn(tracker, {{0, 1}, {1, 1}}, frame), ids);
  EXPECT_EQ(tracker.searches(), 1);

  ids[2] = 2;
  for (int frame = 6; frame < 9; ++frame) EXPECT_EQ(idsIn(tracker, {{0, 1}, {1, 1}, {2, 3}}, frame), ids);
  EXPECT_EQ(tracker.searches(), 2);

  for (int frame = 9; frame < 12; ++frame)
    EXPECT_EQ(idsIn(tracker, {{1, 1}, {2, 3}}, frame), (Ids{{1, ids[1]}, {2, ids[2]}}));
  EXPECT_EQ(idsIn(tracker, {{0, 1}, {1, 1}, {2, 3}}, 12), ids);
  EXPECT_EQ(tracker.searches(), 4);
}

TEST(Tracker, FollowsAtAnUnknownScale) {
  Tracker tracker{Identifier(partsUpTo(5))};
  const auto ids = idsIn(tracker, {{0, 1}, {1, 4}}, 0, 1);
  ASSERT_EQ(ids.size(), 2);
  for (int frame = 1; frame < 5; ++frame) EXPECT_EQ(idsIn(tracker, {{0, 1}, {1, 4}}, frame, 1), ids);
  EXPECT_EQ(tracker.searches(), 1);
}

TEST(Tracker, KeepsAnUnknownObjectUntilTheCatalogueHasIt) {
  Catalogue catalogue = partsUpTo(3);
  Tracker tracker(Identifier(catalogue), kToScale);
  const auto track = [&](std::uint64_t seed) {
    return tracker.track(Sensor().shoot({table(), placed(part(22), at({0, 0, 30}))}, seed).frame);
  };
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const std::vector<SceneObject> objects = track(seed);
    ASSERT_EQ(objects.size(), 1);
    EXPECT_EQ(objects[0].id, 0);
    EXPECT_FALSE(objects[0].candidates.at(0).verified);
  }
  EXPECT_EQ(tracker.searches(), 1);
  catalogue.add("new", part(22));
  const SceneObject named = track(5).at(0);
  EXPECT_EQ(named.id, 0);
  EXPECT_TRUE(named.candidates.at(0).verified);
}

}  // namespace
}  // namespace pcl_copydetect::cell
