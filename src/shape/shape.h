#pragma once

#include "base/parallel.h"
#include "shape/frame.h"
#include "shape/sampling.h"
#include "spatial/grid.h"
#include "spatial/triangle_tree.h"

namespace pcl_copydetect {

/// A triangle, by what congruent ones have in common, and by one of its corners.
struct Facet {
  float area = 0, squared_edges = 0;
  Eigen::Vector3f corner = Eigen::Vector3f::Zero();
};

/// The place on a surface that is nearest to some point.
struct ClosestPoint {
  Eigen::Vector3f at, normal;
  float distance;
  /// The triangle that it lies on; all 0 for a cloud.
  Facet facet{};
};

/// Up to `count` of the points: one at random from each run, since a fixed stride can fall in step with a scanner's
/// rows.
std::vector<Eigen::Vector3d> thinned(const std::vector<Eigen::Vector3d>& points, std::size_t count);

/// A mesh or cloud as every later stage sees it: a surface in its own frame, centred, on its principal axes and of
/// unit radius. What is costly is built on first use. It may be read from several threads.
class Shape {
 public:
  /// Larger clouds are thinned to this.
  static constexpr std::size_t kMostCloudPoints = 200'000;

  static constexpr std::size_t kMostWitnesses = 1024;

  /// Keypoints need this many samples. A quarter of them do for all else.
  static constexpr std::size_t kSamples = 8192;

  /// The geometry must be cleaned. Throws Error if it has no extent.
  explicit Shape(const Geometry& geometry, std::size_t samples = kSamples);

  const Frame& frame() const { return frame_; }
  bool isMesh() const { return !triangles_.empty(); }
  const Points& vertices() const { return vertices_; }
  const std::vector<Triangle>& triangles() const { return triangles_; }
  float area() const { return samples_.area; }
  /// How far apart a cloud's points are; 0 for a mesh.
  float spacing() const { return isMesh() ? 0 : std::sqrt(area() / static_cast<float>(vertices_.size())); }
  /// Spread evenly by area, as is every prefix.
  const std::vector<SurfacePoint>& samples() const { return samples_.points; }

  /// What the judge looks at: samples by area at the even places, and at the odd ones samples that favour small
  /// triangles, where the detail is. Every prefix is spread evenly.
  const std::vector<SurfacePoint>& witnesses() const;

  /// The radius; or for a thin or scattered shape that of a sphere of its area, which is then less.
  float size() const { return std::min(1.0F, std::sqrt(area() / (4 * static_cast<float>(M_PI)))); }

  /// Of a mesh only.
  const TriangleTree& tree() const;

  /// The nearest place within `max_distance`: exact for a mesh, and on a disc around the nearest point for a cloud.
  std::optional<ClosestPoint> closest(const Eigen::Vector3f& point, float max_distance) const;

  /// A cloud's nearest point, if `point` is over the piece of surface that it stands for.
  std::optional<Eigen::Vector3f> standIn(const Eigen::Vector3f& point, float max_distance) const;

  /// The first samples, for finding their closest points on another shape many at a time. A shape with few samples
  /// repeats them.
  const std::vector<SampleBlock>& sampleBlocks() const { return blocks_; }

  /// Where another shape's samples, moved by a pose, meet this one. Rough closest points come from the
  /// samples in a single look-up, and are good to about 2% of the radius.
  void closestRoughly(const SampleBlock& samples, const Eigen::AffineCompact3f& pose, ClosestBlock& closest) const;
  void closestExactly(const SampleBlock& samples, const Eigen::AffineCompact3f& pose, float max_distance,
                      ClosestBlock& closest) const;

 private:
  void adoptCloud(const std::vector<Eigen::Vector3d>& points, std::size_t count);

  Frame frame_;
  Points vertices_;
  std::vector<Triangle> triangles_;
  Samples samples_;
  std::vector<SampleBlock> blocks_;
  PointTree cloud_;
  Lazy<std::vector<SurfacePoint>> witnesses_;
  Lazy<TriangleTree> tree_;
  Lazy<ProximityGrid> grid_;
};

/// A cloud's points, or points spread evenly over a mesh, in the geometry's own coordinates.
std::vector<Eigen::Vector3d> surfaceOf(const Geometry& geometry);

}  // namespace pcl_copydetect
