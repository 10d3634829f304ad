#include "read/programs/gltf.h"

#include "base/input_limits.h"
#include "read/programs/gltf_data.h"

namespace pcl_copydetect {
namespace {

using Attributes = std::map<std::string, Elements>;
using Poses = std::vector<Eigen::Affine3d>;

/// Each is null or points at its numbers; a rotation is x, y, z, w.
Eigen::Affine3d poseOf(const double* translation, const double* rotation, const double* scale) {
  Eigen::Affine3d pose = Eigen::Affine3d::Identity();
  if (translation != nullptr) pose.translate(Eigen::Vector3d(translation));
  if (rotation != nullptr) pose.rotate(Eigen::Quaterniond(rotation).normalized());
  if (scale != nullptr) pose.scale(Eigen::Vector3d(scale));
  return pose;
}

Eigen::Affine3d poseOf(const tinygltf::Node& node) {
  if (node.matrix.size() == 16) return Eigen::Affine3d(Eigen::Matrix4d(node.matrix.data()));
  const auto given = [](const std::vector<double>& numbers, std::size_t size) {
    return numbers.size() == size ? numbers.data() : nullptr;
  };
  return poseOf(given(node.translation, 3), given(node.rotation, 4), given(node.scale, 3));
}

const Elements& sameCount(const Elements& elements, Eigen::Index count) {
  if (elements.cols() != count) throw Error("is damaged: accessors that belong together differ in length");
  return elements;  // NOLINT(bugprone-return-const-ref-from-parameter): no caller keeps it from a temporary
}

std::vector<Triangle> trianglesOf(int mode, const Attributes& attributes) {
  const auto indices = attributes.find("");
  const Eigen::Index count = (indices != attributes.end() ? indices->second : attributes.at("POSITION")).cols();
  const auto corner = [&](Eigen::Index i) {
    return static_cast<std::uint32_t>(indices != attributes.end() ? std::max(0.0, indices->second(i))
                                                                  : static_cast<double>(i));
  };
  std::vector<Triangle> triangles;
  for (Eigen::Index i = 2; i < count && mode >= TINYGLTF_MODE_TRIANGLES; i += mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1) {
    Triangle& triangle = triangles.emplace_back(
        Triangle{corner(mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : i - 2), corner(i - 1), corner(i)});
    if (mode == TINYGLTF_MODE_TRIANGLE_STRIP && i % 2 == 1) std::swap(triangle[0], triangle[1]);
  }
  return triangles;
}

class Scene {
 public:
  explicit Scene(GltfData& data)
      : data_(data), model_(data.model()), poses_(model_.nodes.size(), Eigen::Affine3d::Identity()) {}

  Geometry read() {
    std::vector<int> parents(model_.nodes.size(), -1), shown;
    for (std::size_t i = 0; i < parents.size(); ++i) {
      for (const int child : model_.nodes[i].children) parents.at(child) = static_cast<int>(i);
    }
    // Joints need their poses even if they are not part of the scene.
    for (std::size_t i = 0; i < parents.size(); ++i) {
      if (parents[i] < 0) visit(static_cast<int>(i), Eigen::Affine3d::Identity(), 0, shown);
    }
    if (!model_.scenes.empty()) {
      shown.clear();
      for (const int root : model_.scenes.at(std::max(0, model_.defaultScene)).nodes)
        visit(root, Eigen::Affine3d::Identity(), 0, shown);
    }
    std::uint64_t size = 0;
    for (const int node : shown) checkLimit(size += sizeOf(model_.nodes[node]), kMaxElements, "points or triangles");
    for (const int node : shown) add(model_.nodes[node], poses_[node]);
    return whole_.points.empty() ? lines_ : whole_;  // beside a surface, lines only trace its edges
  }

 private:
  void visit(int index, const Eigen::Affine3d& parent, std::uint64_t depth, std::vector<int>& with_meshes) {
    checkLimit(depth, kMaxSceneNesting, "levels of nodes");
    checkLimit(++visits_, kMaxElements / 10, "nodes");
    const tinygltf::Node& node = model_.nodes.at(index);
    const Eigen::Affine3d pose = poses_[index] = parent * poseOf(node);
    if (node.mesh >= 0) with_meshes.push_back(index);
    for (const int child : node.children) visit(child, pose, depth + 1, with_meshes);
  }

  /// The accessors of a node's instances, by name.
  static std::map<std::string, int> instancingOf(const tinygltf::Node& node) {
    std::map<std::string, int> accessors;
    const auto extension = node.extensions.find("EXT_mesh_gpu_instancing");
    for (const char* name : {"TRANSLATION", "ROTATION", "SCALE"}) {
      if (extension != node.extensions.end() && extension->second.Get("attributes").Has(name))
        accessors[name] = extension->second.Get("attributes").Get(name).GetNumberAsInt();
    }
    return accessors;
  }

  std::uint64_t countOf(int accessor) const {
    checkClaim(model_.accessors.at(accessor).count, "elements");
    return model_.accessors[accessor].count;
  }

  std::uint64_t sizeOf(const tinygltf::Node& node) const {
    std::uint64_t size = 0;
    for (const tinygltf::Primitive& primitive : model_.meshes.at(node.mesh).primitives) {
      if (primitive.attributes.count("POSITION") == 0) continue;
      size += std::max(countOf(primitive.attributes.at("POSITION")),
                       primitive.indices < 0 ? 0 : countOf(primitive.indices) / 3);
    }
    const std::map<std::string, int> instancing = instancingOf(node);
    return std::min(size, kMaxElements + 1) * (instancing.empty() ? 1 : countOf(instancing.begin()->second));
  }

  Poses instancesOf(const tinygltf::Node& node) {
    Attributes parts;
    for (const auto& [name, index] : instancingOf(node))
      parts[name] = data_.accessor(index, name == "ROTATION" ? 4 : 3);
    const Eigen::Index count = parts.empty() ? 1 : parts.begin()->second.cols();
    Poses poses;
    for (Eigen::Index i = 0; i < count; ++i) {
      const auto part = [&](const char* name) {
        return parts.count(name) > 0 ? &sameCount(parts[name], count)(0, i) : nullptr;
      };
      poses.push_back(poseOf(part("TRANSLATION"), part("ROTATION"), part("SCALE")));
    }
    return poses;
  }

  void morph(const tinygltf::Node& node, const tinygltf::Primitive& primitive, Elements& positions) {
    const std::vector<double>& weights = node.weights.empty() ? model_.meshes[node.mesh].weights : node.weights;
    for (std::size_t i = 0; i < std::min(weights.size(), primitive.targets.size()); ++i) {
      if (weights[i] == 0 || primitive.targets[i].count("POSITION") == 0) continue;
      positions += weights[i] * sameCount(data_.accessor(primitive.targets[i].at("POSITION"), 3), positions.cols());
    }
  }

  void skin(const tinygltf::Skin& skin, const Attributes& attributes, Elements& positions) {
    Poses joints;
    for (const int node : skin.joints) joints.push_back(poses_.at(node));
    const Elements binds = skin.inverseBindMatrices < 0 ? Elements() : data_.accessor(skin.inverseBindMatrices, 16);
    for (Eigen::Index i = 0; i < std::min(binds.cols(), static_cast<Eigen::Index>(joints.size())); ++i)
      joints[i].matrix() *= Eigen::Matrix4d(&binds(0, i));
    Eigen::Matrix4Xd sums = Eigen::Matrix4Xd::Zero(4, positions.cols());
    for (int set = 0; attributes.count(fmt::format("JOINTS_{}", set)) > 0; ++set) {
      const Elements& numbers = sameCount(attributes.at(fmt::format("JOINTS_{}", set)), positions.cols());
      const Elements& weights = sameCount(attributes.at(fmt::format("WEIGHTS_{}", set)), positions.cols());
      for (Eigen::Index i = 0; i < weights.size(); ++i) {
        if (!(weights(i) > 0)) continue;
        const Eigen::Vector3d moved =
            joints.at(static_cast<std::size_t>(numbers(i))) * Eigen::Vector3d(positions.col(i / 4));
        sums.col(i / 4) += weights(i) * Eigen::Vector4d(moved.x(), moved.y(), moved.z(), 1);
      }
    }
    for (Eigen::Index i = 0; i < positions.cols(); ++i) {
      if (sums(3, i) > 0) positions.col(i) = sums.col(i).head<3>() / sums(3, i);
    }
  }

  void add(const tinygltf::Node& node, const Eigen::Affine3d& pose) {
    const tinygltf::Mesh& mesh = model_.meshes[node.mesh];
    const Poses instances = instancesOf(node);
    for (const tinygltf::Primitive& primitive : mesh.primitives) {
      Attributes attributes = data_.attributesOf(primitive);
      if (attributes.count("POSITION") == 0) continue;
      Elements& positions = attributes["POSITION"];
      morph(node, primitive, positions);
      // A skin's joints place the mesh; its own node does not.
      const bool skinned = node.skin >= 0 && attributes.count("JOINTS_0") > 0;
      if (skinned) skin(model_.skins.at(node.skin), attributes, positions);
      const bool packed_faces =
          primitive.extensions.count("KHR_draco_mesh_compression") > 0 && attributes.count("") > 0;
      Geometry part;
      part.triangles = trianglesOf(packed_faces ? TINYGLTF_MODE_TRIANGLES : primitive.mode, attributes);
      part.points.reserve(positions.cols());
      for (Eigen::Index i = 0; i < positions.cols(); ++i) part.points.emplace_back(positions.col(i));
      for (const Eigen::Affine3d& instance : instances) {
        place(part, skinned ? instance : pose * instance, node.name.empty() ? mesh.name : node.name,
              part.isMesh() || primitive.mode == TINYGLTF_MODE_POINTS ? whole_ : lines_);
      }
    }
  }

  GltfData& data_;
  const tinygltf::Model& model_;
  Poses poses_;
  std::uint64_t visits_ = 0;
  Geometry whole_, lines_;
};

}  // namespace

std::optional<Geometry> readGltf2(const std::filesystem::path& file, Companions& companions) try {
  GltfData data(file, companions);
  if (data.isVersion1()) return std::nullopt;
  return Scene(data).read();
} catch (const std::out_of_range&) {
  throw Error("is damaged: it refers to something that it does not hold");
}

}  // namespace pcl_copydetect
