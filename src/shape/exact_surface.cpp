#include "shape/exact_surface.h"

#include "base/random.h"
#include "base/statistics.h"
#include "shape/rounding.h"

namespace pcl_copydetect {
namespace {

/// Shares of the radius. The first allows for the floats that a model went through before it was last saved.
constexpr double kFinestPrecision = 4e-6, kCoarsestPrecision = 1e-4;

/// A far larger object beside a model makes the radius say nothing about the model's detail. Its edges still do.
double coarsestByEdges(const Points& vertices, const std::vector<Triangle>& triangles) {
  std::vector<float> edges;
  for (std::size_t i = 0; i < triangles.size(); i += 1 + triangles.size() / 256) {
    const auto [a, b, c] = triangles[i];
    edges.push_back(std::max((vertices[a] - vertices[b]).norm(), (vertices[a] - vertices[c]).norm()));
  }
  return edges.empty() ? INFINITY : 0.01 * quantile(edges, 0.5);
}

PointTree treeOf(const Points& points) {
  return PointTree(reordered(points, kdOrder(points, kPointsPerLeaf)));
}

}  // namespace

ExactSurface::ExactSurface(const Geometry& geometry)
    : frame_(frameOf(geometry)),
      vertices_(frame_.inward(geometry.points)),
      loose_points_(frame_.inward(geometry.loose_points)),
      triangles_(geometry.triangles),
      precision_(std::min(kFinestPrecision + roundingOf(geometry, kCoarsestPrecision * frame_.radius) / frame_.radius,
                          coarsestByEdges(vertices_, triangles_))) {}

Invariants ExactSurface::invariants() const {
  double area = 0;
  for (const auto& [a, b, c] : triangles_)
    area += (vertices_[b] - vertices_[a]).cast<double>().cross((vertices_[c] - vertices_[a]).cast<double>()).norm() / 2;
  float reach2 = 0;
  for (const Eigen::Vector3f& vertex : vertices_) reach2 = std::max(reach2, vertex.squaredNorm());
  Eigen::Matrix<double, 5, 1> lengths;
  lengths << frame_.spread.cast<double>(), std::sqrt(reach2), std::sqrt(area / (4 * M_PI));
  return {frame_.radius * lengths, frame_.radius * precision_};
}

bool ExactSurface::isSolid() const {
  // The hashes cancel if every edge is run through as often forward as backward.
  const auto hash = [](std::uint64_t from, std::uint64_t to) {
    return scramble(from << 32U | to) - scramble(to << 32U | from);
  };
  std::uint64_t boundary = 0;
  double volume = 0;
  for (const auto& [a, b, c] : triangles_) {
    boundary += hash(a, b) + hash(b, c) + hash(c, a);
    volume += vertices_[a].dot(vertices_[b].cross(vertices_[c]));
  }
  return boundary == 0 && volume > 0;
}

const TriangleTree& ExactSurface::triangleTree() const {
  return triangle_tree_.get([this] { return TriangleTree(vertices_, triangles_); });
}

const PointTree& ExactSurface::vertexTree() const {
  return vertex_tree_.get([this] { return treeOf(vertices_); });
}

const PointTree& ExactSurface::loosePointTree() const {
  return loose_point_tree_.get([this] { return treeOf(loose_points_); });
}

}  // namespace pcl_copydetect
