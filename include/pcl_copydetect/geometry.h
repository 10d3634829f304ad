#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pcl_copydetect {

using Triangle = std::array<std::uint32_t, 3>;

/// A triangle mesh or, without triangles, a point cloud, in its file's own coordinates.
struct Geometry {
  std::vector<Eigen::Vector3d> points;
  std::vector<Triangle> triangles;
  /// Where the sensor stood, if the source says so.
  std::optional<Eigen::Vector3d> viewpoint;
  /// SHA-256 of the source file in hexadecimal; empty for geometry that came from no file.
  std::string sha256;

  bool isMesh() const { return !triangles.empty(); }
  Eigen::AlignedBox3d bounds() const;
};

/// Drops points that are not finite. In a mesh it also welds equal vertices, and drops unused ones and collapsed
/// triangles. Throws Error if an index is out of range or nothing is left.
Geometry cleaned(Geometry geometry);

/// The geometry moved by `transform`. A mirrored mesh keeps its faces outward.
Geometry transformed(Geometry geometry, const Eigen::Affine3d& transform);

/// Adds the points and triangles of `part` to `whole`.
void append(Geometry& whole, const Geometry& part);

}  // namespace pcl_copydetect
