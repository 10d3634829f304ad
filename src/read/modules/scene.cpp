#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/Importer.hpp>

#include "base/input_limits.h"
#include "base/polygons.h"
#include "read/formats.h"

namespace pcl_copydetect {
namespace {

struct Instance {
  unsigned int mesh;
  Eigen::Affine3d pose;
};

/// Node transforms are applied here, in double precision; Assimp would do it in floats.
void collect(const aiNode& node, const Eigen::Affine3d& parent, std::uint64_t depth, std::vector<Instance>& instances) {
  checkLimit(depth, kMaxSceneNesting, "levels of nodes");
  const Eigen::Matrix<ai_real, 4, 4, Eigen::RowMajor> local(&node.mTransformation.a1);
  const Eigen::Affine3d pose = parent * Eigen::Affine3d(local.cast<double>());
  for (unsigned int i = 0; i < node.mNumMeshes; ++i) instances.push_back({node.mMeshes[i], pose});
  for (unsigned int i = 0; i < node.mNumChildren; ++i) collect(*node.mChildren[i], pose, depth + 1, instances);
}

Geometry geometryOf(const aiMesh& mesh) {
  Geometry geometry;
  for (unsigned int i = 0; i < mesh.mNumVertices; ++i) {
    geometry.points.emplace_back(mesh.mVertices[i].x, mesh.mVertices[i].y, mesh.mVertices[i].z);
  }
  Polygons polygons;
  for (unsigned int i = 0; i < mesh.mNumFaces; ++i) {
    const aiFace& face = mesh.mFaces[i];
    if (face.mNumIndices < 3) continue;
    for (unsigned int k = 0; k < face.mNumIndices; ++k) polygons.addCorner(face.mIndices[k]);
    polygons.endFace();
  }
  polygons.moveInto(geometry);
  return geometry;
}

Geometry readScene(const std::filesystem::path& file) {
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_TEXTURES, false);
  // By name, since a glTF may keep its buffers in files beside it.
  const aiScene* scene = importer.ReadFile(file.string(), aiProcess_ValidateDataStructure);
  if (scene == nullptr || scene->mRootNode == nullptr) {
    const std::string_view cause = importer.GetErrorString();
    throw Error(fmt::format("is damaged or truncated ({})", cause.substr(0, cause.find_first_of("\r\n"))));
  }
  std::vector<Instance> instances;
  collect(*scene->mRootNode, Eigen::Affine3d::Identity(), 0, instances);
  std::uint64_t size = 0;
  for (const Instance& instance : instances) {
    size += std::max(scene->mMeshes[instance.mesh]->mNumVertices, scene->mMeshes[instance.mesh]->mNumFaces);
  }
  checkLimit(size, kMaxElements, "points or triangles");
  Geometry whole;
  for (const Instance& instance : instances) {
    append(whole, transformed(geometryOf(*scene->mMeshes[instance.mesh]), instance.pose));
  }
  return whole;
}

}  // namespace
}  // namespace pcl_copydetect

void pclCopydetectReadModule(const std::filesystem::path& file, std::string_view /*bytes*/,
                             pcl_copydetect::Geometry& geometry) {
  geometry = pcl_copydetect::readScene(file);
}
