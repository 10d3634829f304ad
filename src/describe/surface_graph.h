#pragma once

#include "shape/shape.h"

namespace pcl_copydetect {

/// The samples around a place, side by side.
struct Neighbourhood {
  static constexpr std::size_t kBlocks = 3, kSize = kBlocks * kSamplesPerBlock;

  Eigen::Vector3f centre;
  float radius;
  std::array<SampleBlock, kBlocks> samples;
};

/// A shape as overlapping neighbourhoods, each small enough to keep its form when the shape is bent or posed.
class SurfaceGraph {
 public:
  static constexpr std::size_t kLinks = 8;
  struct Node : Neighbourhood {
    /// The nearest other nodes, and those that have this one among theirs.
    std::vector<std::uint32_t> links;
  };

  explicit SurfaceGraph(const Shape& shape);

  const std::vector<Node>& nodes() const { return nodes_; }
  /// No two nodes are closer, and no sample is farther from all.
  float spacing() const { return spacing_; }
  /// Up to `count` nodes, the nearest first.
  std::size_t nearest(const Eigen::Vector3f& place, Neighbour* nodes, std::size_t count) const {
    return centres_.nearest(place, kFarAway, nodes, count);
  }

 private:
  float spacing_;
  std::vector<Node> nodes_;
  PointTree centres_;
};

/// Samples spread over all of the surface within `radius`. Nothing if the shape has too few there.
std::optional<Neighbourhood> neighbourhoodOf(const Shape& shape, const Eigen::Vector3f& centre, float radius);

}  // namespace pcl_copydetect
