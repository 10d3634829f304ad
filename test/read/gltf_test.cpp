#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include <future>

#include "support/process.h"

namespace pcl_copydetect {
namespace {

using Eigen::Vector3d;
using nlohmann::json;

/// A scene of one triangle, from the origin to (1, 1, 1), for the tests to alter.
class Gltf : public InFolder {
 protected:
  int addView(const void* data, std::size_t size) {
    document["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", size}});
    buffer.append(static_cast<const char*>(data), size).resize((buffer.size() + 3) / 4 * 4);
    return static_cast<int>(document["bufferViews"].size()) - 1;
  }

  template <typename Number>
  int add(const std::vector<Number>& numbers, const std::string& type) {
    const std::map<std::string, std::size_t> sizes{{"SCALAR", 1}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    document["accessors"].push_back({{"bufferView", addView(numbers.data(), numbers.size() * sizeof(Number))},
                                     {"componentType", std::is_same_v<Number, float> ? 5126 : 5123},
                                     {"count", numbers.size() / sizes.at(type)},
                                     {"type", type}});
    return static_cast<int>(document["accessors"].size()) - 1;
  }

  Geometry read(const std::string& uri = "my%20data.bin") {
    save("in/my data.bin", buffer);
    document["buffers"][0] = {{"uri", uri}, {"byteLength", buffer.size()}};
    return readGeometry(save("in/a.gltf", document.dump()));
  }

  json& node() { return document["nodes"][0]; }
  json& primitive() { return document["meshes"][0]["primitives"][0]; }

  std::string buffer;
  json document = json::parse(R"({"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0,"name":"fin"}],
    "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}]})");
  const std::vector<float> corners{0, 0, 0, 1, 0, 0, 0, 1, 1};
  const int positions = add(corners, "VEC3");
};

TEST_F(Gltf, NodesAndInstancesPlaceEachCopy) {
  node().update({{"translation", {0, 5, 0}}, {"children", {1}}});
  document["nodes"].push_back({{"mesh", 0}, {"scale", {2, 2, 2}}});
  document["nodes"][1]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"] =
      add<float>({5, 0, 0, 9, 0, 0}, "VEC3");
  const Geometry mesh = read();
  EXPECT_EQ(mesh.triangles.size(), 3);
  EXPECT_EQ(mesh.bounds().max(), Vector3d(20, 7, 2));
  EXPECT_EQ(mesh.objectOf(0), "fin");
}

TEST_F(Gltf, QuantisedPositionsAreNumbers) {
  primitive()["attributes"]["POSITION"] = add<std::uint16_t>({0, 0, 0, 65535, 0, 0, 0, 13107, 300}, "VEC3");
  EXPECT_EQ(read().bounds().max(), Vector3d(65535, 13107, 300));
  document["accessors"][1]["normalized"] = true;
  EXPECT_DOUBLE_EQ(read().bounds().max().y(), 0.2);
}

TEST_F(Gltf, MorphWeightsComeBeforeTheSkinWhichIgnoresItsNode) {
  primitive()["targets"][0]["POSITION"] = add<float>({0, 0, 0, 4, 0, 0, 0, 0, 0}, "VEC3");
  document["meshes"][0]["weights"] = {0.5};
  EXPECT_EQ(read().bounds().max(), Vector3d(3, 1, 1));
  primitive()["attributes"]["JOINTS_0"] = add(std::vector<std::uint16_t>(12, 0), "VEC4");
  primitive()["attributes"]["WEIGHTS_0"] = add(std::vector<float>(12, 0.25F), "VEC4");
  document["nodes"].push_back({{"scale", {2, 2, 2}}});
  document["skins"][0] = {
      {"joints", {1}}, {"inverseBindMatrices", add<float>({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 3, 0, 1}, "MAT4")}};
  node().update({{"skin", 0}, {"scale", {9, 9, 9}}});
  EXPECT_EQ(read().bounds().max(), Vector3d(6, 8, 2));
}

TEST_F(Gltf, PointsBesideAMeshStay) {
  document["meshes"][0]["primitives"].push_back(
      {{"mode", 0}, {"attributes", {{"POSITION", add<float>({7, 8, 9}, "VEC3")}}}});
  EXPECT_EQ(read().loose_points, Cloud(1, {7, 8, 9}));
  EXPECT_EQ(read().triangles.size(), 1);
}

TEST_F(Gltf, MeshoptAndDracoAreUnpacked) {
  std::vector<unsigned char> packed(meshopt_encodeVertexBufferBound(3, 12));
  packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), corners.data(), 3, 12));
  json packing = document["bufferViews"][addView(packed.data(), packed.size())];
  packing.update({{"mode", "ATTRIBUTES"}, {"count", 3}, {"byteStride", 12}});
  document["bufferViews"][0] = {
      {"buffer", 1}, {"byteLength", 36}, {"extensions", {{"EXT_meshopt_compression", packing}}}};
  document["buffers"][1] = {{"byteLength", 36}};
  EXPECT_DOUBLE_EQ(areaOf(read()), std::sqrt(0.5));

  draco::TriangleSoupMeshBuilder builder;
  builder.Start(1);
  builder.SetAttributeValuesForFace(builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32),
                                    draco::FaceIndex(0), corners.data(), &corners[3], &corners[6]);
  draco::EncoderBuffer bytes;
  ASSERT_TRUE(draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &bytes).ok());
  primitive()["extensions"]["KHR_draco_mesh_compression"] = {{"bufferView", addView(bytes.data(), bytes.size())},
                                                             {"attributes", {{"POSITION", 0}}}};
  document["accessors"][positions].erase("bufferView");
  EXPECT_DOUBLE_EQ(areaOf(read()), std::sqrt(0.5));
}

TEST_F(Gltf, WhatCannotBeReadIsNamed) {
  save("secret.bin", buffer);
  EXPECT_THAT(errorOf([&] { read("../secret.bin"); }), HasSubstr("outside its folder"));
  EXPECT_THAT(errorOf([&] { read("gone.bin"); }), HasSubstr(R"("gone.bin", which is missing)"));
  document["extensionsRequired"] = {"EXT_voxels"};
  EXPECT_THAT(errorOf([&] { read(); }), HasSubstr("EXT_voxels"));
}

TEST_F(Gltf, AReaderThatCrashesSpoilsNoOtherFileOnAnyThread) {
  read();
  const std::string nested = std::string(1'000'000, '[') + std::string(1'000'000, ']');  // overflows the stack
  save("deep.gltf", R"({"nodes":[{"extras":)" + nested + "}]}");
  const auto read_both = [] {
    for (int round = 0; round < 3; ++round) {
      EXPECT_THAT(errorOf([] { readGeometry("deep.gltf"); }), HasSubstr("deep.gltf: is damaged"));
      EXPECT_EQ(readGeometry("in/a.gltf").triangles.size(), 1);
    }
  };
  std::future<void> other = std::async(std::launch::async, read_both);
  read_both();
  other.get();
}

TEST_F(Gltf, TheBufferBesideItIsPartOfItsIdentity) {
  const std::string first = read().sha256;
  EXPECT_EQ(shell("cat in/a.gltf 'in/my data.bin' | sha256sum").out.substr(0, 64), first);
  fs::copy("in", "out");
  ASSERT_EQ(run("index a.db in").status, 0);
  EXPECT_EQ(run("index a.db in --json").lines().at(0)["unchanged"], 1);
  buffer[15] = 0x41;  // x of the second corner
  save("in/my data.bin", buffer);
  EXPECT_THAT(run("compare in/a.gltf out/a.gltf").out, AllOf(HasSubstr(": "), Not(HasSubstr("identical"))));
  EXPECT_EQ(run("index a.db in --json").lines().at(0)["replaced"], 1);
}

}  // namespace
}  // namespace pcl_copydetect
