#include <fmt/format.h>
#include <pcl_copydetect/compare.h>
#include <zip.h>

#include <assimp/scene.h>
#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>

#include "read/isolation.h"
#include "support/support.h"

#ifdef WITH_STEP
#include <BRepPrimAPI_MakeWedge.hxx>
#include <STEPControl_Writer.hxx>
#endif

namespace pcl_copydetect {
namespace {

using Modules = InFolder;

const std::string kTriangle =
    R"(<object id="1"><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="1"/></vertices>)"
    R"(<triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object>)";

std::string save3mf(const std::string& unit, const std::string& resources, const std::string& item) {
  const std::vector<std::pair<const char*, std::string>> parts{
      {"_rels/.rels",
       R"(<Relationships><Relationship Target="/3D/main.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)"},
      {"3D/main.model",
       fmt::format(R"(<model unit="{}"><resources>{}</resources><build>{}</build></model>)", unit, resources, item)},
      {"3D/Objects/a.model", "<model><resources>" + kTriangle + "</resources></model>"}};
  zip_t* archive = zip_open("a.3mf", ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const auto& [name, text] : parts)
    zip_file_add(archive, name, zip_source_buffer(archive, text.data(), text.size(), 0), 0);
  zip_close(archive);
  return "a.3mf";
}

TEST_F(Modules, ThreeMfAppliesUnitsComponentsAndOtherParts) {
  const Geometry mesh = readGeometry(save3mf(
      "inch",
      kTriangle +
          R"(<object id="2"><components><component objectid="1"/>)"
          R"(<component p:path="/3D/Objects/a.model" objectid="1" transform="2 0 0 0 2 0 0 0 2 10 0 0"/></components></object>)",
      R"(<item objectid="2" transform="1 0 0 0 1 0 0 0 1 0 5 0"/>)"));
  EXPECT_EQ(mesh.triangles.size(), 2);
  EXPECT_TRUE(mesh.bounds().max().isApprox(25.4 * Eigen::Vector3d(12, 7, 2)));
}

TEST_F(Modules, ThreeMfRefusesLoopsAndExplosions) {
  save3mf("millimeter", R"(<object id="2"><components><component objectid="2"/></components></object>)",
          R"(<item objectid="2"/>)");
  EXPECT_THAT(errorOf([] { readGeometry("a.3mf"); }), HasSubstr("levels of components"));
  std::string doubling = kTriangle;
  for (int id = 2; id <= 50; ++id) {
    doubling += fmt::format(
        R"(<object id="{0}"><components><component objectid="{1}"/><component objectid="{1}"/></components></object>)",
        id, id - 1);
  }
  save3mf("millimeter", doubling, R"(<item objectid="50"/>)");
  EXPECT_THAT(errorOf([] { readGeometry("a.3mf"); }), HasSubstr("limit"));
}

TEST_F(Modules, GltfAppliesNodesToEachInstance) {
  const std::array<float, 9> corners{0, 0, 0, 1, 0, 0, 0, 1, 1};
  save("a.bin", std::string(reinterpret_cast<const char*>(corners.data()), sizeof corners));
  const Geometry mesh = readGeometry(save("a.gltf", R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],
    "nodes":[{"mesh":0,"translation":[0,5,0],"children":[1]},{"mesh":0,"scale":[2,2,2],"translation":[10,0,0]}],
    "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"buffers":[{"uri":"a.bin","byteLength":36}],
    "bufferViews":[{"buffer":0,"byteLength":36}],"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}]})"));
  EXPECT_EQ(mesh.triangles.size(), 2);
  EXPECT_EQ(mesh.bounds().max(), Eigen::Vector3d(12, 7, 2));
}

TEST_F(Modules, SceneFormatsAreCopiesOfTheirSource) {
  const Geometry stone = samples::stone(1, 12);
  Assimp::Importer importer;
  const aiScene* scene = importer.ReadFile(save("a.obj", stone), 0);
  for (const auto& [format, file] :
       std::map<std::string, std::string>{{"glb2", "a.glb"}, {"collada", "a.dae"}, {"fbxa", "a.fbx"}}) {
    ASSERT_EQ(Assimp::Exporter().Export(scene, format, file), aiReturn_SUCCESS);
    EXPECT_THAT(changesIn(compare(stone, readGeometry(file))), testing::ElementsAre("re-exported")) << file;
    const std::string cut = save("cut-" + file, contentOf(file).substr(0, 2000));
    EXPECT_THAT(errorOf([&] { readGeometry(cut); }), HasSubstr(cut));
  }
}

TEST_F(Modules, AReaderThatCrashesGivesAnError) {
  EXPECT_THAT(errorOf([] { readInChildProcess([]() -> Geometry { std::abort(); }, 0); }), HasSubstr("crashed"));
}

#ifdef WITH_STEP
TEST_F(Modules, StepComesInMillimetres) {
  STEPControl_Writer writer;
  writer.Transfer(BRepPrimAPI_MakeWedge(30, 20, 10, 5).Shape(), STEPControl_AsIs);
  writer.Write("a.step");
  EXPECT_TRUE(readGeometry("a.step").bounds().sizes().isApprox(Eigen::Vector3d(30, 20, 10)));
  EXPECT_THAT(errorOf([] { readGeometry(save("cut.stp", contentOf("a.step").substr(0, 900))); }),
              HasSubstr("truncated"));
}
#endif

}  // namespace
}  // namespace pcl_copydetect
