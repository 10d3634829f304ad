#include "support/block.h"
#include "support/depth_images.h"
#include "support/process.h"

namespace pcl_copydetect {
namespace {

using nlohmann::json;
using ScanCommands = InFolder;

Eigen::Affine3d transformIn(const json& line) {
  const std::vector<double> numbers = line.at("transform");
  return Eigen::Affine3d(Eigen::Matrix4d::Map(numbers.data()).transpose());
}

TEST_F(ScanCommands, InspectPassesOrFailsAndSavesTheAlignedScan) {
  const block::Bump boss{.height = 2};
  save("model.stl", block::model());
  const Geometry scan = block::frame(block::camera(), 0.05, boss);
  save("scan.pcd", scan);
  const Finished failed = run("inspect model.stl scan.pcd --scale 1000 --tolerance 0.5 --json --aligned on.ply");
  EXPECT_EQ(failed.status, 3);
  const json line = failed.lines().at(0);
  EXPECT_EQ(line["pass"], false);
  EXPECT_NEAR(line["max"], boss.height, 0.2);
  ASSERT_EQ(line["defects"].size(), 1);
  EXPECT_NEAR(line["defects"][0]["centre"][0], boss.centre.x(), 1);
  EXPECT_LT(gapOn(scan.points, transformIn(line), block::camera()), 0.1);
  EXPECT_LT((readGeometry("on.ply").points.at(0) - block::camera() * scan.points[0]).norm(), 0.1);
  EXPECT_THAT(contentOf("on.ply"), HasSubstr("scalar_deviation\n"));

  EXPECT_EQ(run("inspect model.stl scan.pcd --scale 1000 --tolerance 2.5").status, 0);
  const Finished unscaled = run("inspect model.stl scan.pcd --tolerance 2.5");
  EXPECT_EQ(unscaled.status, 3);
  EXPECT_THAT(unscaled.out, HasSubstr("scale"));
  EXPECT_EQ(run("inspect model.stl gone.pcd --tolerance 1").status, 1);
  for (const std::string wrong : {"", "--tolerance -1", "--tolerance 1 --scale 0", "--tolerance 1 --aligned scan.pcd",
                                  "--tolerance 1 --intrinsics 1,2,3", "--tolerance 1 --depth-scale 0"})
    EXPECT_EQ(run("inspect model.stl scan.pcd " + wrong).status, 2) << wrong;
}

TEST_F(ScanCommands, TakeDepthImages) {
  std::vector<std::uint16_t> tenths;
  for (int pixel = 0; pixel < block::kPixels * block::kPixels; ++pixel)
    tenths.push_back(std::lround(10'000 * block::depthOf(pixel, block::camera())));
  save("scene/depth/000003.png", pngOf({.width = block::kPixels, .height = block::kPixels}, tenths));
  save("models/block.stl", block::model());
  save("models/block.png", pngOf({.width = 1, .height = 1, .bits = 8}, {1}));
  const std::string inspect = "inspect models/block.stl scene/depth/000003.png --scale 1000 --tolerance 0.2 --json";
  EXPECT_THAT(run(inspect).err, HasSubstr("--intrinsics"));
  const Finished told = run(inspect + " --intrinsics 640,640,119.5,119.5 --depth-scale 0.1");
  EXPECT_EQ(told.status, 0);
  EXPECT_LT(gapOn({{0, 0, 0.4}}, transformIn(told.lines().at(0)), block::camera()), 0.05);

  save("scene/scene_camera.json", R"({"3": {"cam_K": [640, 0, 119.5, 0, 640, 119.5, 0, 0, 1], "depth_scale": 0.1}})");
  EXPECT_EQ(run(inspect).out, told.out);
  ASSERT_EQ(run("index a.db models").status, 0);
  const Finished found = run("identify a.db scene --scale 1000 --json --report a.html");
  EXPECT_EQ(found.status, 0);
  EXPECT_THAT(found.firstMatches(), testing::ElementsAre("block"));
}

TEST_F(ScanCommands, EvaluateScoresThePosesThatAttackWrote) {
  save("models/stone.ply", samples::stone(1, 12));
  save("models/knot.ply", samples::knot(1));
  ASSERT_EQ(run("attack models set --attack scan").status, 0);
  const auto figures = [](const std::string& truth) {
    return run("evaluate " + truth + " --methods default --json").lines().at(0)["retrieval"]["default"];
  };
  const json poses = figures("set/truth.tsv")["poses"];
  EXPECT_EQ(poses["queries"], 2);
  EXPECT_EQ(poses["right"], 1);

  const std::string row = "01-scan/stone.ply.pcd\t../models/stone.ply\tscan";
  const json old = figures(save("set/old.tsv", "query\tmodel\tattack\n" + row));
  EXPECT_EQ(old["map"], 1);
  EXPECT_FALSE(old.contains("poses"));
  const std::string posed = "query\tmodel\tattack\ttransform\n" + row + "\t1 0 0 0 0 1 0 0 0 0 1 0 0 0 0";
  EXPECT_EQ(figures(save("set/wrong.tsv", posed + " 1"))["poses"]["right"], 0);
  EXPECT_THAT(run("evaluate --methods default " + save("set/short.tsv", posed)).err, HasSubstr("16 numbers"));
}

TEST_F(ScanCommands, AttackGivesAScansPoseUnlessTheModelWasMovedToo) {
  save("a.ply", samples::stone(1, 12));
  EXPECT_TRUE(run("attack a.ply a.pcd --attack noise-0.1 --attack scan --json").lines().at(0).contains("transform"));
  EXPECT_FALSE(run("attack a.ply a.pcd --attack similarity --attack scan --json").lines().at(0).contains("transform"));
}

}  // namespace
}  // namespace pcl_copydetect
