#pragma once

#include <pcl_copydetect/geometry.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// These functions are in the target pcl_copydetect::io, so that programs with their own readers need not link them.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Reads a mesh or cloud, in the format that the extension names, and returns it cleaned. A member of an archive
/// is named as in a folder: "upload.zip/parts/a.stl".
/// Throws Error, naming the file and the cause.
Geometry readGeometry(const std::filesystem::path& file);

/// A pinhole camera, in pixels. The centre of the top left pixel is (0, 0).
struct Intrinsics {
  double fx = 0, fy = 0, cx = 0, cy = 0, skew = 0;
};

/// Which camera took a depth image. Without intrinsics or a file, a BOP camera file is sought in its usual places.
struct DepthOptions {
  std::optional<Intrinsics> intrinsics;
  /// A BOP camera.json or scene_camera.json, used if there are no `intrinsics`.
  std::filesystem::path camera_file;
  /// Millimetres for each step of a pixel's value. Unless it is set, it is the camera file's, or 1 with `intrinsics`.
  std::optional<double> depth_scale;
};

/// The same, with the camera for a 16-bit PNG. Its points are in metres, in the optical frame: x to the right, y down
/// and z ahead, with the viewpoint at the origin. Pixels of 0 give none. Other formats ignore `depth`.
Geometry readGeometry(const std::filesystem::path& file, const DepthOptions& depth);

/// Whether the extension names a format that readGeometry knows. PNG does not count, since most are pictures.
bool isGeometryFile(const std::filesystem::path& file);

/// One more number for each point, saved beside its coordinates.
struct PointField {
  std::string name;
  std::vector<float> values;
};

/// Saves as PLY, PCD, OBJ, OFF, STL or XYZ, by the extension. PLY, PCD and XYZ keep `fields`.
/// An existing file is replaced only once the new one is complete, and keeps its mode. A `comment` of one short line
/// goes into the header, unless the format is XYZ.
void writeGeometry(const std::filesystem::path& file, const Geometry& geometry,
                   const std::vector<PointField>& fields = {}, const std::string& comment = "");

}  // namespace pcl_copydetect
