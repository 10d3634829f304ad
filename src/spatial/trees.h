#pragma once

#include <pcl_copydetect/geometry.h>

#include <optional>

#include "spatial/kd_order.h"
#include "spatial/tree_kernels.h"

namespace pcl_copydetect {

/// These take an index among all blocks.
template <std::size_t Width>
void setLane(Columns<Width>& columns, std::size_t index, const Eigen::Vector3f& vector) {
  for (int axis = 0; axis < 3; ++axis) columns[axis][index % Width] = vector[axis];
}

template <std::size_t Width>
Eigen::Vector3f laneOf(const Columns<Width>& columns, std::size_t index) {
  return {columns[0][index % Width], columns[1][index % Width], columns[2][index % Width]};
}

/// NaN, or a place as far off as the padding, would lead a search into the padding.
inline bool isSearchable(const Eigen::Vector3f& place) {
  return place.squaredNorm() < kFarAway;
}

/// Neighbour searches among points that are in kd order, for leaves of kPointsPerLeaf or finer.
class PointTree {
 public:
  PointTree() = default;
  explicit PointTree(const Points& ordered);

  std::size_t size() const { return size_; }
  const std::vector<PointLeaf>& leaves() const { return leaves_; }
  Eigen::Vector3f point(std::size_t index) const { return laneOf(leaves_[index / kPointsPerLeaf].at, index); }

  /// Writes up to `count` neighbours within `reach`, nearest first, and returns how many there are.
  std::size_t nearest(const Eigen::Vector3f& query, float reach, Neighbour* neighbours, std::size_t count) const;

  /// Replaces `leaves` with those that may hold points within `reach` of the box.
  void leavesNear(const Eigen::AlignedBox3f& box, float reach, std::vector<std::uint32_t>& leaves) const {
    leaves.clear();
    if (!isSearchable(box.center())) return;
    kernels::leavesNear(boxes_, box.min().data(), box.max().data(), reach * reach, leaves);
  }

 private:
  std::size_t size_ = 0;
  std::vector<PointLeaf> leaves_;
  BoxLevels boxes_;
};

/// Exact distances to a set of triangles.
class TriangleTree {
 public:
  TriangleTree() = default;
  /// Hits refer to the triangles in an order of the tree's own.
  TriangleTree(const Points& vertices, const std::vector<Triangle>& triangles);

  std::optional<TriangleHit> closest(const Eigen::Vector3f& query, float reach) const {
    TriangleHit hit{UINT32_MAX, std::min(kFarAway, reach * reach), {}};
    if (!isSearchable(query)) return std::nullopt;
    kernels::closestTriangle(boxes_, leaves_.data(), query.data(), hit);
    return hit.index == UINT32_MAX ? std::nullopt : std::optional(hit);
  }

  /// Of unit length, or zero for a triangle without area.
  Eigen::Vector3f normal(std::size_t index) const { return laneOf(leaves_[index / kTrianglesPerLeaf].normal, index); }

 private:
  std::vector<TriangleLeaf> leaves_;
  BoxLevels boxes_;
};

}  // namespace pcl_copydetect
