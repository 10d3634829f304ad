#include "report/figure.h"

#include <pcl_copydetect/files.h>

#include <boost/pending/disjoint_sets.hpp>
#include <numbers>

namespace pcl_copydetect::reports {
namespace {

/// Hexagons in the surface's plane, wide enough to close the gaps between the points.
Mesh discsOf(const Shape& cloud) {
  constexpr std::uint32_t kCorners = 6;
  const Points& points = cloud.vertices();
  const PointTree tree(points);
  Mesh discs{Points(kCorners * points.size()), std::vector<Triangle>((kCorners - 2) * points.size())};
  parallelChunks(points.size(), 4096, [&](std::size_t begin, std::size_t end) {
    for (auto i = static_cast<std::uint32_t>(begin); i < end; ++i) {
      const Patch patch = patchAround(tree, points[i]);
      const Eigen::Vector3f across =
          1.1F * std::min(patch.spacing, 2 * cloud.spacing()) * patch.normal.unitOrthogonal();
      const Eigen::Vector3f along = patch.normal.cross(across);
      const std::uint32_t first = kCorners * i;
      for (std::uint32_t k = 0; k < kCorners; ++k) {
        const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(k) / kCorners;
        discs.vertices[first + k] = points[i] + std::cos(angle) * across + std::sin(angle) * along;
        if (k >= 2) discs.triangles[(kCorners - 2) * i + k - 2] = {first, first + k - 1, first + k};
      }
    }
  });
  return discs;
}

Figure withRough(Mesh mesh, bool of_points) {
  constexpr std::size_t kMostRough = 40'000;
  Mesh rough;
  if (mesh.triangles.size() > kMostRough && !of_points)
    rough = compacted(mesh.vertices, clustered(mesh.vertices, mesh.triangles, kMostRough));
  return {.mesh = std::move(mesh), .of_points = of_points, .rough = std::move(rough)};
}

}  // namespace

Figure figureOf(const Shape& shape) {
  return withRough(shape.isMesh() ? Mesh{shape.vertices(), shape.triangles()} : discsOf(shape), !shape.isMesh());
}

Figure piecesTouching(const Figure& figure, const Pose& pose, const Eigen::AlignedBox3f& box) {
  const auto& [vertices, triangles] = figure.mesh;
  boost::disjoint_sets_with_storage<> pieces(vertices.size());
  for (const auto& [a, b, c] : triangles) {
    pieces.union_set<std::size_t>(a, b);
    pieces.union_set<std::size_t>(a, c);
  }
  std::vector<Eigen::AlignedBox3f> bounds(vertices.size());
  for (std::size_t i = 0; i < vertices.size(); ++i) bounds[pieces.find_set(i)].extend(pose * vertices[i]);
  std::vector<Triangle> kept;
  std::ranges::copy_if(triangles, std::back_inserter(kept), [&](const Triangle& triangle) {
    return bounds[pieces.find_set<std::size_t>(triangle[0])].intersects(box);
  });
  return withRough(compacted(vertices, std::move(kept)), figure.of_points);
}

/// By custom, z is up in the formats of printers and CAD, y is down for cameras, and y is up in the others.
Eigen::Vector3f upOf(const Shape& shape, const std::string& file) {
  const std::string extension = extensionOf(file);
  const bool z_is_up = extension == "stl" || extension == "3mf" || extension == "step" || extension == "stp";
  const float sign = extension == "pcd" || extension == "png" ? -1 : 1;
  return sign * shape.frame().axes.row(z_is_up ? 2 : 1).cast<float>();
}

}  // namespace pcl_copydetect::reports
