#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace [[gnu::visibility("default")]] pcl_copydetect {

using Triangle = std::array<std::uint32_t, 3>;

/// A named object of a file. Its triangles run from `first_triangle` up to the next object's first.
struct NamedObject {
  std::string name;
  std::size_t first_triangle = 0;
};

/// A triangle mesh or, without triangles, a point cloud, in its file's own coordinates.
struct Geometry {
  std::vector<Eigen::Vector3d> points;
  std::vector<Triangle> triangles;
  /// Where the sensor stood, if the source says so.
  std::optional<Eigen::Vector3d> viewpoint;
  /// SHA-256 in hexadecimal of the source file, followed by any files beside it that hold its geometry. It is empty
  /// for geometry that came from no file. It says where the geometry came from, and alone never makes two shapes equal.
  std::string sha256;
  /// In the order of their triangles. Empty if the file names none.
  std::vector<NamedObject> objects{};
  /// A cloud that a scene holds beside its mesh.
  std::vector<Eigen::Vector3d> loose_points{};

  bool isMesh() const { return !triangles.empty(); }
  Eigen::AlignedBox3d bounds() const;
  /// The name of the object that a triangle belongs to; empty if there is none.
  std::string objectOf(std::size_t triangle) const;
};

/// Drops points that are not finite. In a mesh it also welds equal vertices, and drops unused ones and collapsed
/// triangles. Throws Error if an index is out of range or nothing is left.
Geometry cleaned(Geometry geometry);

/// The geometry moved by `transform`. A mirrored mesh keeps its faces outward.
Geometry transformed(Geometry geometry, const Eigen::Affine3d& transform);

/// Adds the points, triangles and objects of `part` to `whole`. A cloud that meets a mesh becomes its loose points.
void append(Geometry& whole, const Geometry& part);

}  // namespace pcl_copydetect
