#include "spatial/trees.h"

#include "base/parallel.h"

namespace pcl_copydetect {
namespace {

BoxLevels stack(std::vector<Eigen::AlignedBox3f> boxes) {
  const Eigen::AlignedBox3f nowhere(Eigen::Vector3f::Constant(kFarAway));
  BoxLevels levels;
  do {
    std::vector<BoxNode>& nodes = levels.emplace_back(std::max<std::size_t>(1, chunkCount(boxes.size(), kFanOut)));
    std::vector<Eigen::AlignedBox3f> parents(nodes.size());
    for (std::size_t i = 0; i < nodes.size() * kFanOut; ++i) {
      const Eigen::AlignedBox3f& box = i < boxes.size() ? boxes[i] : nowhere;
      setLane(nodes[i / kFanOut].low, i, box.min());
      setLane(nodes[i / kFanOut].high, i, box.max());
      if (i < boxes.size()) parents[i / kFanOut].extend(box);
    }
    boxes = std::move(parents);
  } while (boxes.size() > 1);
  return levels;
}

}  // namespace

PointTree::PointTree(const Points& ordered) : size_(ordered.size()), leaves_(chunkCount(size_, kPointsPerLeaf)) {
  std::vector<Eigen::AlignedBox3f> boxes(leaves_.size());
  for (std::size_t i = 0; i < leaves_.size() * kPointsPerLeaf; ++i) {
    setLane(leaves_[i / kPointsPerLeaf].at, i, i < size_ ? ordered[i] : Eigen::Vector3f::Constant(kFarAway));
    if (i < size_) boxes[i / kPointsPerLeaf].extend(ordered[i]);
  }
  boxes_ = stack(std::move(boxes));
}

std::size_t PointTree::nearest(const Eigen::Vector3f& query, float reach, Neighbour* neighbours,
                               std::size_t count) const {
  if (!isSearchable(query)) return 0;
  std::fill_n(neighbours, count, Neighbour{UINT32_MAX, std::min(kFarAway, reach * reach)});
  kernels::nearestPoints(boxes_, leaves_.data(), query.data(), neighbours, count);
  while (count > 0 && neighbours[count - 1].index == UINT32_MAX) --count;
  return count;
}

TriangleTree::TriangleTree(const Points& vertices, const std::vector<Triangle>& triangles)
    : leaves_(chunkCount(triangles.size(), kTrianglesPerLeaf)) {
  std::vector<std::uint32_t> order;
  {
    std::vector<Eigen::Matrix<float, 6, 1>> spans(triangles.size());
    for (std::size_t i = 0; i < triangles.size(); ++i) {
      const auto &a = vertices[triangles[i][0]], &b = vertices[triangles[i][1]], &c = vertices[triangles[i][2]];
      spans[i] << a.cwiseMin(b).cwiseMin(c), a.cwiseMax(b).cwiseMax(c);
    }
    order = kdOrder(spans, kTrianglesPerLeaf);
  }
  std::vector<Eigen::AlignedBox3f> boxes(leaves_.size());
  parallelChunks(leaves_.size() * kTrianglesPerLeaf, 1U << 16U, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      // The last triangle fills its leaf; of equals, the first is reported.
      const Triangle& triangle = triangles[order[std::min(i, order.size() - 1)]];
      const auto &a = vertices[triangle[0]], &b = vertices[triangle[1]], &c = vertices[triangle[2]];
      TriangleLeaf& leaf = leaves_[i / kTrianglesPerLeaf];
      setLane(leaf.corner, i, a);
      setLane(leaf.edge1, i, b - a);
      setLane(leaf.edge2, i, c - a);
      setLane(leaf.normal, i, (b - a).cast<double>().cross((c - a).cast<double>()).normalized().cast<float>());
      boxes[i / kTrianglesPerLeaf].extend(a).extend(b).extend(c);
    }
  });
  boxes_ = stack(std::move(boxes));
}

}  // namespace pcl_copydetect
