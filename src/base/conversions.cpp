#include <pcl_copydetect/conversions.h>

#include "base/input_limits.h"
#include "base/polygons.h"
#include "base/scalar.h"

namespace pcl_copydetect {

Geometry toGeometry(const pcl::PCLPointCloud2& cloud) {
  // By PCLPointField's datatype.
  constexpr std::array<ScalarType, 9> kTypes{
      {{}, {'I', 1}, {'U', 1}, {'I', 2}, {'U', 2}, {'I', 4}, {'U', 4}, {'F', 4}, {'F', 8}}};
  std::array<ScalarType, 3> types;
  std::array<std::size_t, 3> offsets{};
  for (const pcl::PCLPointField& field : cloud.fields) {
    const std::size_t axis = std::string_view("xyz").find(field.name);
    if (field.name.size() != 1 || axis == std::string_view::npos || field.datatype >= kTypes.size()) continue;
    types[axis] = kTypes[field.datatype];
    types[axis].big_endian = cloud.is_bigendian != 0;
    offsets[axis] = field.offset;
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!types[axis].valid()) throw Error("the cloud has no x, y and z fields");
    if (offsets[axis] + types[axis].size > cloud.point_step) throw Error("the cloud's fields do not fit its points");
  }
  const std::uint64_t row_bytes = std::uint64_t{cloud.width} * cloud.point_step;
  const std::uint64_t row_step = std::max<std::uint64_t>(cloud.row_step, row_bytes);
  const std::uint64_t rows = cloud.width == 0 ? 0 : cloud.height, bytes = cloud.data.size();
  if (rows > 0 && (row_bytes > bytes || rows - 1 > (bytes - row_bytes) / row_step)) {
    throw Error("the cloud holds less data than its width and height claim");
  }
  Geometry geometry;
  geometry.points.reserve(rows * cloud.width);
  for (std::uint64_t row = 0; row < rows; ++row) {
    const char* at = reinterpret_cast<const char*>(cloud.data.data()) + row * row_step;
    for (std::uint32_t column = 0; column < cloud.width; ++column, at += cloud.point_step) {
      geometry.points.emplace_back(types[0].load(at + offsets[0]), types[1].load(at + offsets[1]),
                                   types[2].load(at + offsets[2]));
    }
  }
  return geometry;
}

Geometry toGeometry(const pcl::PolygonMesh& mesh) {
  Geometry geometry = toGeometry(mesh.cloud);
  Polygons polygons;
  for (const pcl::Vertices& polygon : mesh.polygons) {
    if (polygon.vertices.size() < 3) continue;
    for (const auto index : polygon.vertices) polygons.addCorner(index);
    polygons.endFace();
  }
  polygons.moveInto(geometry);
  return geometry;
}

}  // namespace pcl_copydetect
