#include <set>

#include "support/ray_caster.h"

namespace pcl_copydetect::cell {
namespace {

const Sensor kCamera{.width = 640, .height = 560};

struct Piece {
  std::size_t part;
  Eigen::Isometry3d pose;
};

/// Each part is let down until it touches the table or those before it.
std::vector<Piece> heapOf(const std::vector<std::size_t>& parts, std::uint64_t seed) {
  Random random(seed);
  std::map<std::pair<long, long>, double> heights;
  const auto height_at = [&](const Eigen::Vector3d& point) -> double& {
    return heights[{std::lround(point.x() / 2), std::lround(point.y() / 2)}];
  };
  std::vector<Piece> heap;
  for (const std::size_t number : parts) {
    const auto order = static_cast<double>(heap.size());
    const Eigen::Matrix3d turn = random.rotation();
    Eigen::Vector3d place = turned(2.4 * order) * Eigen::Vector3d(62 - 7 * order, 0, 0);
    const Cloud points =
        transformed(cloudOf(part(number), 8000, 1), Eigen::Translation3d(place) * Eigen::Affine3d(turn)).points;
    for (const Eigen::Vector3d& point : points) place.z() = std::max(place.z(), height_at(point) - point.z());
    for (const Eigen::Vector3d& point : points) height_at(point) = std::max(height_at(point), point.z() + place.z());
    heap.push_back({number, at(place, turn)});
  }
  return heap;
}

std::vector<Geometry> meshesOf(const std::vector<Piece>& heap, const std::vector<Geometry>& surroundings) {
  std::vector<Geometry> meshes;
  for (const Piece& piece : heap) meshes.push_back(placed(part(piece.part), piece.pose));
  meshes.append_range(surroundings);
  return meshes;
}

/// Of the catalogue's parts that are half in view.
struct Tally {
  double in_view = 0, found = 0, verified = 0;

  /// Each point must be given once, and whatever is verified must be a piece, in its pose and with its points.
  void add(const std::vector<SceneObject>& objects, const std::vector<Piece>& heap, const Shot& shot, std::size_t known,
           const Eigen::Isometry3d& world = Eigen::Isometry3d::Identity()) {
    std::set<pcl::index_t> used;
    std::map<int, bool> verified_by_piece;
    for (const SceneObject& object : objects) {
      std::map<int, double> counts;
      for (std::size_t i = 0; i < object.indices.size(); ++i) {
        EXPECT_TRUE(used.insert(object.indices[i]).second);
        ASSERT_LT((object.points.points.at(i) - world * shot.frame.points.at(object.indices[i])).norm(), 1e-9);
        ++counts[shot.meshes[object.indices[i]]];
      }
      const auto [mesh, count] = *std::ranges::max_element(counts, {}, &std::pair<const int, double>::second);
      const Candidate& best = object.candidates.at(0);
      const bool right = mesh < std::ssize(heap) && best.model == "part" + std::to_string(heap[mesh].part) &&
                         poseError(part(heap[mesh].part), fitOf(best).pose, world * heap[mesh].pose) < 0.5;
      EXPECT_TRUE(right || !best.verified) << describe(object.candidates);
      if (!right) continue;
      EXPECT_TRUE(verified_by_piece.emplace(mesh, best.verified).second);
      EXPECT_GT(count, 0.98 * object.indices.size());
      EXPECT_GT(count, 0.85 * std::ranges::count(shot.meshes, mesh));
    }
    for (int mesh = 0; mesh < std::ssize(heap); ++mesh) {
      const Shot alone = kCamera.shoot({placed(part(heap[mesh].part), heap[mesh].pose)});
      if (heap[mesh].part >= known || 2 * std::ranges::count(shot.meshes, mesh) <= std::ranges::count(alone.meshes, 0))
        continue;
      ++in_view;
      found += verified_by_piece.contains(mesh) ? 1 : 0;
      verified += verified_by_piece[mesh] ? 1 : 0;
    }
  }

  void expectNearlyAll() const {
    EXPECT_GE(in_view, 12);
    EXPECT_GE(found / in_view, 0.85);
    EXPECT_GE(verified / in_view, 0.75);
  }
};

TEST(Clutter, AHeapIsExplainedAmongUnknownPartsWithOrWithoutATable) {
  const Identifier identifier(partsUpTo(8));
  Tally tally;
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    SCOPED_TRACE(seed);
    const std::vector<Piece> heap = heapOf({0, 1, 21, 3, 4, 5, 22}, seed);
    const Shot shot = kCamera.shoot(meshesOf(heap, seed % 2 == 0 ? std::vector{table()} : std::vector<Geometry>()));
    const std::vector<SceneObject> objects = identifier.identifyScene(shot.frame, kToScale);
    tally.add(objects, heap, shot, 8);
    EXPECT_TRUE(std::ranges::is_sorted(objects, std::greater(), [](const auto& own) { return own.indices.size(); }));
    EXPECT_THAT(objects, Each(testing::Field(&SceneObject::candidates, testing::SizeIs(5))));
  }
  tally.expectNearlyAll();
}

TEST(Clutter, ABinGivesEveryInstanceInAnyCoordinates) {
  const Identifier identifier(partsUpTo(4));
  Tally tally;
  for (std::uint64_t seed = 7; seed < 11; ++seed) {
    const std::vector<Piece> heap = heapOf(std::vector<std::size_t>(7, 3), seed);
    const Shot shot = kCamera.shoot(meshesOf(heap, {table(), placed(samples::box({300, 4, 120}), at({0, 100, 60}))}));
    const Eigen::Isometry3d world = Eigen::Translation3d(5000, -70, 3) * Eigen::Isometry3d(Random(seed).rotation());
    Geometry moved = transformed(shot.frame, world);
    moved.viewpoint = world.translation();
    tally.add(identifier.identifyScene(moved, kToScale), heap, shot, 4, world);
  }
  tally.expectNearlyAll();
}

TEST(Clutter, APartThatSomethingCutsInTwoIsOneObject) {
  const Identifier identifier(partsUpTo(5));
  const std::vector<Piece> heap{{4, at({0, 0, 25}, Random(1).rotation())}};
  Shot shot = kCamera.shoot(meshesOf(heap, {table(), placed(samples::box({6, 300, 4}), at({0, 0, 90}))}));
  Tally tally;
  tally.add(identifier.identifyScene(shot.frame, kToScale), heap, shot, 5);
  EXPECT_EQ(tally.verified, 1);

  // A black bar, which leaves the two pieces standing apart.
  for (std::size_t i = 0; i < shot.meshes.size(); ++i) shot.frame.points[i] *= shot.meshes[i] == 2 ? NAN : 1;
  const std::vector<SceneObject> objects = identifier.identifyScene(shot.frame);
  ASSERT_EQ(objects.size(), 1);
  EXPECT_EQ(objects[0].candidates.at(0).model, "part4");
  EXPECT_GT(objects[0].indices.size(), 0.9 * std::ranges::count(shot.meshes, 0));
}

TEST(Clutter, AnUnknownPartIsListedWithItsLikestModels) {
  const Identifier identifier(partsUpTo(6));
  const Shot shot = kCamera.shoot(meshesOf({{22, at({0, 0, 30})}}, {table()}));
  const std::vector<SceneObject> objects = identifier.identifyScene(shot.frame, kToScale);
  ASSERT_EQ(objects.size(), 1);
  EXPECT_THAT(objects[0].candidates, AllOf(testing::SizeIs(5), Each(testing::Field(&Candidate::verified, false))));
  EXPECT_GT(objects[0].indices.size(), 0.9 * std::ranges::count(shot.meshes, 0));
}

TEST(Clutter, PartsTooSmallToVoteForAreFoundWhereTheyStandApart) {
  std::vector<Piece> parts;
  for (int i = 0; i < 8; ++i) parts.push_back({1, at({110.0 * (i % 4) - 165, i < 4 ? -70.0 : 70.0, 25}, turned(i))});
  const Shot shot = Sensor{.width = 200, .height = 150, .focal = 190}.shoot(meshesOf(parts, {table()}));
  EXPECT_LT(std::ranges::count(shot.meshes, 0), 350);
  const std::vector<SceneObject> objects = Identifier(partsUpTo(3)).identifyScene(shot.frame, kToScale);
  EXPECT_EQ(objects.size(), 8);
  for (const SceneObject& object : objects) EXPECT_EQ(object.candidates.at(0).model, "part1");
}

TEST(Clutter, FramesWithoutObjectsAndWrongScalesVerifyNothing) {
  const Identifier identifier(partsUpTo(3));
  EXPECT_THAT(identifier.identifyScene(kCamera.shoot({table()}).frame, kToScale), testing::IsEmpty());
  EXPECT_THAT(errorOf([&] { identifier.identifyScene(kCamera.shoot({}).frame, kToScale); }), Not("no error"));
  const Shot shot = kCamera.shoot(meshesOf({{1, at({0, 0, 30})}}, {table()}));
  for (const double scale : {1e-30, 1.0, 900.0, 1e5, 1e30}) {
    for (const SceneObject& object : identifier.identifyScene(shot.frame, {.scale = scale}))
      EXPECT_FALSE(object.candidates.at(0).verified) << scale;
  }
  EXPECT_THAT(Identifier(Catalogue()).identifyScene(shot.frame, kToScale), testing::SizeIs(1));
}

}  // namespace
}  // namespace pcl_copydetect::cell
