#include <fmt/format.h>
#include <pcl_copydetect/dedup.h>

#include <set>

#include "read/extras.h"
#include "read/references.h"
#include "support/process.h"

namespace pcl_copydetect {
namespace {

using testing::IsEmpty, testing::StartsWith;
using Names = std::set<std::string>;
using DedupPlan = InFolder;

const std::string kCorners = "0 0 0\n4 0 0\n0 3 0\n1 1 2\n", kFaces = "3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n";
const std::string kObj = "v 0 0 0\nv 4 0 0\nv 0 3 0\nv 1 1 2\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";

std::string plyWith(const std::string& property, const std::string& corners) {
  return "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n" + property +
         "element face 4\nproperty list uchar int vertex_indices\nend_header\n" + corners + kFaces;
}

Names droppedIn(const std::vector<DuplicateGroup>& groups) {
  Names names;
  for (const DuplicateGroup& group : groups) {
    for (const GroupMember& member : group.members) {
      if (!member.keep) names.insert(member.file);
    }
  }
  return names;
}

void age(const std::string& file, int days) {
  fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::days(days));
}

TEST_F(DedupPlan, AFileThatWasDamagedMeanwhileIsAnError) {
  EXPECT_THAT(errorOf([] { extrasOf(save("a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 21")); }),
              HasSubstr("does not exist"));
}

TEST_F(DedupPlan, SeesWhatAFileHoldsBesidesItsSurface) {
  const Geometry model = readGeometry(save("a.obj", "# a comment\no one\ns off\n" + kObj));
  for (const std::string name : {"b.stl", "b.ply", "b.off", "b.pcd", "b.xyz"})
    EXPECT_EQ(extrasOf(save(name, model)), "");
  EXPECT_EQ(extrasOf("a.obj"), "");
  EXPECT_EQ(extrasOf(save("c.ply", plyWith("", kCorners))), "");
  std::string painted = contentOf("b.stl");
  painted.back() = '\x80';
  const std::string wider = "0 0 0 9\n4 0 0 9\n0 3 0 9\n1 1 2 9\n";
  const std::vector<std::array<std::string, 3>> cases{
      {"stl", painted, "colours"},
      {"obj", "usemtl red\n" + kObj, "materials"},
      {"obj", kObj + "vt 0 0\n", "textures"},
      {"obj", kObj + "#MRGB ffff0000\n", "colours"},
      {"obj", kObj + "v 9 9 9\n", "loose points"},
      {"obj", kObj + "l 1 2\n", "other data"},
      {"obj", kObj + "f 1 2 3 4\n", "polygons"},
      {"obj", "o a\n" + kObj + "o b\nf 1 2 3\n", "named objects"},
      {"ply", plyWith("property uchar red\n", wider), "colours"},
      {"ply", plyWith("", wider), "other data"},
      {"off", "OFF\n4 1 0\n" + kCorners + "3 0 1 2 1 0 0\n", "colours, loose points"},
      {"xyz", wider, "other data"},
      {"pcd", "FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nWIDTH 4\nHEIGHT 1\nPOINTS 4\nDATA ascii\n" + wider,
       "colours"}};
  for (const auto& [extension, bytes, extras] : cases)
    EXPECT_EQ(extrasOf(save("d." + extension, bytes)), extras) << bytes;
  for (const std::string name : {"e.3mf", "e.glb", "e.step"}) EXPECT_NE(extrasOf(save(name, "unread")), "");
}

TEST_F(DedupPlan, KeepsTheOldestOrWhatHoldsMore) {
  const Geometry model = modelNumber(0), moved = transformed(model, randomPose(1));
  Geometry inside_out = model;
  for (Triangle& triangle : inside_out.triangles) std::swap(triangle[0], triangle[1]);
  age(save("heap/a.ply", model), 1);
  age(save("heap/b.stl", moved), 2);
  age(save("heap/c.ply", inside_out), 3);
  save("heap/scaled.ply", transformed(model, randomPose(2, 2)));
  const std::vector<DuplicateGroup> groups = dedup({"heap"});
  EXPECT_EQ(droppedIn(groups), (Names{"heap/a.ply", "heap/c.ply"}));
  const Json plan = planOf(groups);
  EXPECT_EQ(plan["saving"], fs::file_size("heap/a.ply") + fs::file_size("heap/c.ply"));
  const Json& dropped = plan["sets"].at(0)["drop"].at(0);
  EXPECT_EQ(dropped["replaced_by"], fs::canonical("heap/b.stl").string());
  const Eigen::Affine3d back(Eigen::Matrix4d(dropped["transform"].get<std::vector<double>>().data()).transpose());
  EXPECT_LT(gapOn(moved.points, back, randomPose(1).inverse()), 1e-5);

  const std::string text = contentOf(save("heap/red.obj", model));
  save("heap/red.obj", "usemtl red\n" + text);
  save("heap/blue.obj", "usemtl blue\n" + text);
  EXPECT_EQ(droppedIn(dedup({"heap"})), (Names{"heap/a.ply", "heap/b.stl", "heap/c.ply"}));
}

TEST_F(DedupPlan, FollowsMaterialsAndTextures) {
  for (const std::string folder :
       {"a", "a-again", "other-picture", "other-material", "no-picture", "no-picture-again"}) {
    save(folder + "/m.obj", "mtllib m.mtl\nusemtl skin\n" + kObj);
    save(folder + "/m.mtl", fmt::format("newmtl skin\nKd 1 0 {}\nmap_Kd -s 1 1 1 maps\\my skin.jpg\n",
                                        folder == "other-material" ? 1 : 0));
    if (!folder.starts_with("no-")) save(folder + "/maps/my skin.jpg", folder == "other-picture" ? "dark" : "pale");
  }
  fs::copy_file("no-picture/m.obj", "no-picture/m2.obj");
  EXPECT_EQ(droppedIn(dedup({"."})), (Names{"./a-again/m.obj", "./no-picture/m2.obj"}));
  for (const std::string folder : {"a", "a-again", "other-picture"})
    save(folder + "/m.gltf", R"({"images": [{"uri": "maps/my skin.jpg"}, {"uri": "data:,"}]})");
  EXPECT_EQ(digestOfReferences("a/m.gltf"), digestOfReferences("a-again/m.gltf"));
  EXPECT_NE(digestOfReferences("a/m.gltf"), digestOfReferences("other-picture/m.gltf"));
}

TEST_F(DedupPlan, NeitherDropsNorReliesOnLinksArchivesAndOddNames) {
  save("heap/plain.obj", kObj);
  saveArchive("heap/pack.zip", {{"member.obj", kObj}});
  fs::create_symlink(fs::absolute(save("elsewhere/outside.obj", kObj)), "heap/link.obj");
  save("heap/\xE9.obj", kObj);
  save("heap/\\xE9.obj", kObj);
  const std::vector<DuplicateGroup> groups = dedup({"heap"});
  EXPECT_EQ(groups.at(0).members.size(), 5);
  EXPECT_THAT(groups[0].members, Each(testing::Field(&GroupMember::size, kObj.size())));
  EXPECT_THAT(droppedIn(groups), IsEmpty());

  fs::create_hard_link(save("heap/hard.obj", kObj), "elsewhere/hard.obj");
  save("heap/target.obj", kObj);
  fs::create_directory("heap/more");
  fs::create_symlink("../target.obj", "heap/more/pointer.obj");
  EXPECT_EQ(droppedIn(dedup({"heap"})), Names{"heap/plain.obj"});
}

TEST_F(DedupPlan, KeepsAllOfTheOtherSet) {
  age(save("downloads/a.obj", kObj), 9);
  save("library/a.obj", kObj);
  save("library/b.obj", kObj);
  EXPECT_EQ(droppedIn(dedup({"downloads"}, {.against = {"library"}})), Names{"downloads/a.obj"});
}

TEST_F(DedupPlan, IsWrittenAsDataAndOverwritesOnlyAPlan) {
  const std::string hostile = "heap/-rf $(x)\n\"'.obj";
  age(save("heap/a.obj", kObj), 1);
  save(hostile, kObj);
  for (int repeat = 0; repeat < 2; ++repeat) ASSERT_EQ(run("dedup heap --plan plan.json").status, 0);
  EXPECT_EQ(Json::parse(contentOf("plan.json"))["sets"][0]["drop"][0]["file"], fs::canonical(hostile).string());
  save("notes.json", "{}");
  for (const std::string name : {"heap/a.obj", "notes.json", "heap", "none/plan.json", "c.db --catalogue c.db"})
    EXPECT_EQ(run("dedup heap --plan " + name).status, 2) << name;
  EXPECT_EQ(contentOf("heap/a.obj"), kObj);
  EXPECT_EQ(contentOf(hostile), kObj);
  EXPECT_EQ(run("dedup heap --level exact").status, 2);
  EXPECT_EQ(run("dedup heap --level bytes --related").status, 2);
}

TEST_F(DedupPlan, ShowsSizesDatesAndTheSavingInEveryForm) {
  save("a.obj", kObj);
  save("b.obj", kObj);
  shell("touch -d 2020-02-03T04:05:06Z a.obj && touch -d 2021-02-03T04:05:06Z b.obj");
  ASSERT_EQ(kObj.size(), 64);
  const Finished text = run("dedup a.obj b.obj");
  EXPECT_EQ(
      text.out,
      "a.obj (64 bytes, 2020-02-03)\n  b.obj: identical bytes [bytes] (64 bytes, 2021-02-03); can go if a.obj stays\n");
  EXPECT_THAT(text.err, HasSubstr("space to be saved: 64 bytes"));
  const nlohmann::json line = run("dedup a.obj b.obj --json").lines().at(0);
  EXPECT_EQ(line["saving"], 64);
  EXPECT_EQ(line["matches"][0]["level"], "bytes");
  EXPECT_EQ(line["members"][1]["modified"], "2021-02-03T04:05:06Z");
  EXPECT_THAT(run("dedup a.obj b.obj --csv").out,
              AllOf(StartsWith("group,query,model,verdict,"), HasSubstr(",level,geometry_set,query_size,"),
                    HasSubstr(",bytes,1,64,2021-02-03T04:05:06Z,a.obj,64,2020-02-03T04:05:06Z,,64\n")));
}

}  // namespace
}  // namespace pcl_copydetect
