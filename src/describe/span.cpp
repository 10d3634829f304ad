#include "describe/span.h"

#include "base/statistics.h"
#include "shape/sampling.h"

namespace pcl_copydetect {

namespace {

/// A scan that is cut out of a frame takes some of the background along. Even a rod ends at twice the median distance
/// from its middle.
Points withoutOutliers(Points points) {
  constexpr float kMostMedians = 2.5F;
  Eigen::Vector3f middle;
  std::vector<float> values(points.size());
  for (const int axis : {0, 1, 2}) {
    std::ranges::transform(points, values.begin(), [&](const Eigen::Vector3f& point) { return point[axis]; });
    middle[axis] = quantile(values, 0.5);
  }
  const auto distance = [&](const Eigen::Vector3f& point) { return (point - middle).norm(); };
  std::ranges::transform(points, values.begin(), distance);
  const float limit = kMostMedians * quantile(values, 0.5);
  std::erase_if(points, [&](const Eigen::Vector3f& point) { return distance(point) > limit; });
  return points;
}

}  // namespace

float spanOf(Points points) {
  constexpr std::size_t kSamples = 512;
  // The signs of a frame's axes depend on the pose, and would choose other samples.
  auto columns = Eigen::Array3Xf::Map(points[0].data(), 3, static_cast<Eigen::Index>(points.size()));
  const Eigen::Array3f skew = columns.cube().rowwise().sum();
  columns.colwise() *= (skew < 0).select(-1, Eigen::Array3f::Ones()).eval();

  const Points even =
      withoutOutliers(positionsOf(sampleCloud(PointTree(reordered(points, kdOrder(points, 4))), kSamples).points));
  std::vector<float> distances2;
  for (std::size_t i = 0; i < even.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) distances2.push_back((even[i] - even[j]).squaredNorm());
  }
  const float span = std::sqrt(quantile(std::move(distances2), 0.98));
  // Where nearly all points coincide, the frame's diameter is all there is.
  return span > 0 ? span : 2;
}

}  // namespace pcl_copydetect
