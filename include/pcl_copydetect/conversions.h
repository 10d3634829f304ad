#pragma once

#include <pcl/PolygonMesh.h>
#include <pcl/point_cloud.h>
#include <pcl/types.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/geometry.h>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Throws Error unless a cloud of `size` points has this index.
inline std::size_t checkedIndex(pcl::index_t index, std::size_t size) {
  if (static_cast<std::size_t>(index) >= size)
    throw Error("the index " + std::to_string(index) + " is outside a cloud of " + std::to_string(size) + " points");
  return static_cast<std::size_t>(index);
}

/// The cloud's coordinates, or those at `indices`. Points that are not finite keep their places.
template <typename PointT>
std::vector<Eigen::Vector3d> toPoints(const pcl::PointCloud<PointT>& cloud, const pcl::Indices* indices = nullptr) {
  std::vector<Eigen::Vector3d> points(indices != nullptr ? indices->size() : cloud.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    const PointT& point = cloud[indices != nullptr ? checkedIndex((*indices)[i], cloud.size()) : i];
    points[i] = Eigen::Vector3d(point.x, point.y, point.z);
  }
  return points;
}

/// A cloud, with its sensor origin as the viewpoint.
template <typename PointT>
Geometry toGeometry(const pcl::PointCloud<PointT>& cloud) {
  Geometry geometry;
  geometry.points = toPoints(cloud);
  geometry.viewpoint = cloud.sensor_origin_.template head<3>().template cast<double>();
  return geometry;
}

/// A cloud with x, y and z of any numeric type. Throws Error if they are missing or the data is short.
Geometry toGeometry(const pcl::PCLPointCloud2& cloud);

/// A mesh, with its polygons cut into triangles.
Geometry toGeometry(const pcl::PolygonMesh& mesh);

}  // namespace pcl_copydetect
