#include <fmt/format.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/geometry.h>

#include <algorithm>

#include "base/welder.h"

namespace pcl_copydetect {
namespace {

void weld(Geometry& mesh) {
  constexpr std::uint32_t kNone = UINT32_MAX;
  std::vector<std::uint32_t> welded(mesh.points.size());
  Welder<Eigen::Vector3d> welder(welded.size());
  welder.add(
      welded.size(), [&](std::size_t i) { return mesh.points[i]; }, welded.data());
  const std::vector<Eigen::Vector3d> distinct = welder.release();
  for (std::size_t i = 0; i < welded.size(); ++i) {
    if (!mesh.points[i].allFinite()) welded[i] = kNone;
  }

  std::vector<std::uint32_t> places(distinct.size(), kNone);
  std::uint32_t used = 0;
  std::size_t kept = 0;
  for (Triangle triangle : mesh.triangles) {
    for (std::uint32_t& index : triangle) {
      if (index >= welded.size()) {
        throw Error(fmt::format("a face refers to a vertex beyond the {} that there are", welded.size()));
      }
      index = welded[index];
    }
    const auto [a, b, c] = triangle;
    if (std::max({a, b, c}) == kNone || a == b || b == c || c == a) continue;
    for (std::uint32_t& index : triangle) {
      if (places[index] == kNone) places[index] = used++;
      index = places[index];
    }
    mesh.triangles[kept++] = triangle;
  }
  mesh.triangles.resize(kept);
  mesh.points.resize(used);
  for (std::size_t i = 0; i < distinct.size(); ++i) {
    if (places[i] != kNone) mesh.points[places[i]] = distinct[i];
  }
  mesh.points.shrink_to_fit();
  if (kept == 0) throw Error("every face is collapsed or has coordinates that are not finite");
}

}  // namespace

Eigen::AlignedBox3d Geometry::bounds() const {
  Eigen::AlignedBox3d box;
  for (const Eigen::Vector3d& point : points) box.extend(point);
  return box;
}

Geometry cleaned(Geometry geometry) {
  if (geometry.isMesh()) {
    weld(geometry);
    return geometry;
  }
  auto& points = geometry.points;
  if (points.empty()) throw Error("holds no points");
  points.erase(std::remove_if(points.begin(), points.end(), [](const auto& point) { return !point.allFinite(); }),
               points.end());
  if (points.empty()) throw Error("holds no point with finite coordinates");
  return geometry;
}

Geometry transformed(Geometry geometry, const Eigen::Affine3d& transform) {
  for (Eigen::Vector3d& point : geometry.points) point = transform * point;
  if (transform.linear().determinant() < 0) {
    for (Triangle& triangle : geometry.triangles) std::swap(triangle[1], triangle[2]);
  }
  if (geometry.viewpoint) geometry.viewpoint = transform * *geometry.viewpoint;
  geometry.sha256.clear();
  return geometry;
}

void append(Geometry& whole, const Geometry& part) {
  const auto first = static_cast<std::uint32_t>(whole.points.size());
  whole.points.insert(whole.points.end(), part.points.begin(), part.points.end());
  for (const auto& [a, b, c] : part.triangles) whole.triangles.push_back({first + a, first + b, first + c});
  whole.sha256.clear();
}

}  // namespace pcl_copydetect
