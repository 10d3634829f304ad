#include "describe/surface_graph.h"

#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

constexpr std::size_t kGraphSamples = 2048;
constexpr float kUsualNodes = 160;

void setSample(Neighbourhood& around, std::size_t i, const SurfacePoint& sample) {
  setLane(around.samples[i / kSamplesPerBlock].at, i, sample.at);
  setLane(around.samples[i / kSamplesPerBlock].normal, i, sample.normal);
}

/// Samples of which no two are closer than `spacing`.
Points spacedOut(const std::vector<SurfacePoint>& samples, float spacing) {
  Eigen::Array<float, Eigen::Dynamic, 3> taken(samples.size(), 3);
  Points centres;
  for (const SurfacePoint& sample : samples) {
    const auto count = static_cast<Eigen::Index>(centres.size());
    const auto gap = [&](int axis) { return (taken.col(axis).head(count) - sample.at[axis]).square(); };
    if (count > 0 && (gap(0) + gap(1) + gap(2)).minCoeff() < spacing * spacing) continue;
    taken.row(count) = sample.at;
    centres.push_back(sample.at);
  }
  return centres;
}

}  // namespace

SurfaceGraph::SurfaceGraph(const Shape& shape) : spacing_(0.75F * std::sqrt(shape.area() / kUsualNodes)) {
  std::vector<SurfacePoint> samples(
      shape.samples().begin(),
      shape.samples().begin() + static_cast<std::ptrdiff_t>(std::min(kGraphSamples, shape.samples().size())));
  Points centres = spacedOut(samples, spacing_);
  centres = reordered(centres, kdOrder(centres, kPointsPerLeaf));
  centres_ = PointTree(centres);
  samples = reordered(samples, kdOrder(positionsOf(samples), kPointsPerLeaf));
  const PointTree tree(positionsOf(samples));
  nodes_.resize(centres.size());
  for (std::uint32_t i = 0; i < centres.size(); ++i) {
    std::array<Neighbour, Neighbourhood::kSize> near{};
    const std::size_t found = tree.nearest(centres[i], kFarAway, near.data(), near.size());
    nodes_[i].centre = centres[i];
    nodes_[i].radius = std::sqrt(near[found - 1].distance2);
    for (std::size_t k = 0; k < near.size(); ++k) setSample(nodes_[i], k, samples[near[k % found].index]);
    for (std::size_t k = 1, links = nearest(centres[i], near.data(), 1 + kLinks); k < links; ++k) {
      std::vector<std::uint32_t>& own = nodes_[i].links;
      if (std::find(own.begin(), own.end(), near[k].index) != own.end()) continue;
      own.push_back(near[k].index);
      nodes_[near[k].index].links.push_back(i);
    }
  }
}

std::optional<Neighbourhood> neighbourhoodOf(const Shape& shape, const Eigen::Vector3f& centre, float radius) {
  Neighbourhood around{centre, radius, {}};
  std::size_t count = 0;
  for (const SurfacePoint& sample : shape.samples()) {
    if ((sample.at - centre).squaredNorm() > radius * radius) continue;
    setSample(around, count++, sample);
    if (count == Neighbourhood::kSize) return around;
  }
  return std::nullopt;
}

}  // namespace pcl_copydetect
