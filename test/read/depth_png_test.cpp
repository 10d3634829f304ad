#include "jobs/files.h"
#include "support/depth_images.h"
#include "support/support.h"

namespace pcl_copydetect {
namespace {

using DepthImageFiles = InFolder;

std::string image() {
  return pngOf({.width = 3, .height = 2}, {1000, 0, 0, 0, 0, 65535});
}

constexpr const char* kCamera =
    R"({"fx": 500, "fy": 250, "cx": 1, "cy": 0.5, "depth_scale": 0.1, "width": 3, "height": 2})";
constexpr const char* kSceneCamera = R"({"0": {"cam_K": [9, 0, 9, 0, 9, 9, 0, 0, 1], "depth_scale": 1},
                                     "20": {"cam_K": [500, 0, 1, 0, 250, 0.5, 0, 0, 1], "depth_scale": 0.1}})";

void expectPointsOfImage(const Geometry& frame, double factor = 1) {
  ASSERT_EQ(frame.points.size(), 2);
  EXPECT_TRUE(frame.points[0].isApprox(factor * 0.1 * Eigen::Vector3d(-0.002, -0.002, 1)));
  EXPECT_TRUE(frame.points[1].isApprox(factor * 6.5535 * Eigen::Vector3d(0.002, 0.002, 1)));
  EXPECT_EQ(frame.viewpoint, Eigen::Vector3d::Zero().eval());
}

TEST_F(DepthImageFiles, GiveMetresInTheOpticalFrame) {
  DepthOptions options;
  options.intrinsics = {.fx = 500, .fy = 250, .cx = 1, .cy = 0.5};
  expectPointsOfImage(readGeometry(save("a.PNG", image()), options), 10);
  options.depth_scale = 0.1;
  expectPointsOfImage(readGeometry("a.PNG", options));
}

TEST_F(DepthImageFiles, FindTheNearestBopCamera) {
  save("beside/camera.json", kCamera);
  expectPointsOfImage(readGeometry(save("beside/a.png", image())));
  save("plain/camera.json", kCamera);
  expectPointsOfImage(readGeometry(save("plain/test/000001/depth/000020.png", image())));
  save("set/camera.json", R"({"fx": 9, "fy": 9, "cx": 9, "cy": 9, "depth_scale": 1})");
  save("set/test/000001/scene_camera.json", kSceneCamera);
  expectPointsOfImage(readGeometry(save("set/test/000001/depth/000020.png", image())));
  saveArchive("set.zip", {{"1/scene_camera.json", kSceneCamera}, {"1/depth/000020.png", image()}});
  expectPointsOfImage(readGeometry("set.zip/1/depth/000020.png"));
}

TEST_F(DepthImageFiles, PreferWhatTheCallerSays) {
  save("camera.json", "{}");
  DepthOptions options;
  options.camera_file = save("other/lens.json", kSceneCamera);
  options.depth_scale = 0.2;
  expectPointsOfImage(readGeometry(save("20.png", image()), options), 2);
}

TEST_F(DepthImageFiles, AreRefusedWithTheCause) {
  const auto refusal = [](const std::string& bytes) { return errorOf([&] { readGeometry(save("7.png", bytes)); }); };
  EXPECT_THAT(refusal(image()), AllOf(HasSubstr("7.png"), HasSubstr("intrinsics are not known")));
  for (const auto& [camera, cause] : std::vector<std::pair<std::string, std::string>>{
           {"{", "not a JSON object"},
           {kSceneCamera, "no entry for the image"},
           {R"({"fx": 1, "fy": 1, "cx": 1, "cy": 1})", "depth_scale"},
           {R"({"fx": 0, "fy": 1, "cx": 1, "cy": 1, "depth_scale": 1})", "focal lengths"},
           {R"({"cam_K": [500, 0, 0, 0, 500, 0, 1, 1, 1], "depth_scale": 1})", "row by row"},
           {R"({"fx": 1, "fy": 1, "cx": 1, "cy": 1, "depth_scale": 1, "width": 640, "height": 480})", "640 by 480"}}) {
    save("camera.json", camera);
    EXPECT_THAT(refusal(image()), HasSubstr(cause));
  }
  save("camera.json", kCamera);
  EXPECT_THAT(refusal(pngOf({.width = 1, .height = 1, .bits = 8}, {1})), HasSubstr("8-bit grey"));
  EXPECT_THAT(refusal(pngOf({.width = 1, .height = 1, .colour = 2}, {1})), HasSubstr("16-bit colour"));
  EXPECT_THAT(refusal(pngOf({.width = 3, .height = 2}, {0, 0, 0, 0, 0, 0})), HasSubstr("no measurement"));
  EXPECT_THAT(refusal(pngOf({.width = 3, .height = 2}, {1, 1, 1})), HasSubstr("damaged"));
  for (const std::uint32_t side : {5000U, UINT32_MAX})
    EXPECT_THAT(refusal(pngOf({.width = side, .height = side}, {1})), HasSubstr("pixels"));
  for (std::size_t size = 1; size < image().size(); ++size)
    EXPECT_THAT(refusal(image().substr(0, size)), HasSubstr("truncated")) << size;
  std::string flipped = image();
  flipped[50] ^= 1;
  EXPECT_THAT(refusal(flipped), HasSubstr("checksum"));
}

TEST_F(DepthImageFiles, CountInAFolderOnlyWhereScansAreSought) {
  save("all/part.stl", samples::ball());
  save("all/preview.png", pngOf({.width = 1, .height = 1, .bits = 8}, {1}));
  save("all/depth.png", image());
  const Complaint complain = [](const std::string& text) { ADD_FAILURE() << text; };
  EXPECT_EQ(findFiles({"all"}, complain).size(), 1);
  EXPECT_EQ(findFiles({"all"}, complain, {.depth_images = DepthImages::kFind}).size(), 2);
}

}  // namespace
}  // namespace pcl_copydetect
