#pragma once

#include "base/parallel.h"
#include "shape/frame.h"
#include "spatial/point_tree.h"
#include "spatial/triangle_tree.h"

namespace pcl_copydetect {

/// Lengths that no turn, shift or new triangulation changes.
struct Invariants {
  /// The spreads along the principal axes, the reach of the farthest point, and the root of the area.
  Eigen::Matrix<double, 5, 1> lengths;
  /// As ExactSurface's, in the file's units.
  double precision;
};

/// A file's whole geometry, neither thinned nor rounded as a Shape's is, in its own frame. It may be read from several
/// threads.
class ExactSurface {
 public:
  /// Throws Error if it has no extent.
  explicit ExactSurface(const Geometry& cleaned_geometry);

  const Frame& frame() const { return frame_; }
  const Points& vertices() const { return vertices_; }
  const std::vector<Triangle>& triangles() const { return triangles_; }
  const Points& loosePoints() const { return loose_points_; }
  /// How far a vertex may be from where it was meant to be, in the frame's units.
  double precision() const { return precision_; }

  Invariants invariants() const;
  /// Whether it is a closed mesh whose triangles all face outward.
  bool isSolid() const;

  const TriangleTree& triangleTree() const;
  const PointTree& vertexTree() const;
  const PointTree& loosePointTree() const;

 private:
  Frame frame_;
  Points vertices_, loose_points_;
  std::vector<Triangle> triangles_;
  double precision_;
  Lazy<TriangleTree> triangle_tree_;
  Lazy<PointTree> vertex_tree_, loose_point_tree_;
};

}  // namespace pcl_copydetect
