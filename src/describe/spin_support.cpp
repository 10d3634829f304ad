#include "describe/spin_support.h"

#include "describe/spin_kernels.h"
#include "shape/frame.h"
#include "spatial/voxels.h"

namespace pcl_copydetect {
namespace {

constexpr float kMeanRadii = 2;       // the support
constexpr float kNormalReach = 0.2F;  // of the support

float meanRadiusOf(const Points& points) {
  const auto columns = Eigen::Matrix3Xf::Map(points[0].data(), 3, static_cast<Eigen::Index>(points.size()));
  return (columns.colwise() - columns.rowwise().mean().eval()).colwise().norm().mean();
}

}  // namespace

SpinSupport::SpinSupport(const Points& surface, float radius) : radius_(radius) {
  // The size is that of the evened surface, and the evening goes by the size: a rough one comes first.
  constexpr float kCellsPerRadius = 20;
  const auto evened = [&](float support) { return Voxels(surface, support / kCellsPerRadius + 1e-9F).means(surface); };
  if (radius == 0) radius_ = kMeanRadii * meanRadiusOf(evened(2 * meanRadiusOf(surface)));
  const Points even = evened(radius_);
  points_ = PointTree(reordered(even, kdOrder(even, kPointsPerLeaf)));
}

SpinImage SpinSupport::imageAt(const Eigen::Vector3f& place) const {
  SpinImage image;
  image.fill(NAN);
  if (!place.allFinite()) return image;
  thread_local std::vector<std::uint32_t> near;
  const auto weigh = [&](float max_distance) {
    points_.leavesNear(Eigen::AlignedBox3f(place), max_distance, near);
    return kernels::weighNear(points_.leaves().data(), near.data(), near.size(), place.data(), max_distance);
  };
  std::array<float, 10> sums{};
  for (int times = 1; sums[0] < 3 && kNormalReach * static_cast<float>(times) < 2; times *= 2)
    sums = weigh(kNormalReach * static_cast<float>(times) * radius_);
  const Eigen::Vector3f first(&sums[1]);
  const Eigen::Matrix3f second{{sums[4], sums[5], sums[6]}, {sums[5], sums[7], sums[8]}, {sums[6], sums[8], sums[9]}};
  const Eigen::Vector3f normal = principalAxes(second - first * first.transpose() / (sums[0] + 1e-20F)).col(2);
  points_.leavesNear(Eigen::AlignedBox3f(place), radius_, near);
  kernels::spin(points_.leaves().data(), near.data(), near.size(), place.data(), normal.data(), radius_, image.data());

  // The normal points away from most of the surface.
  using kernels::kSpinHeights, kernels::kSpinRings;
  auto bins = Eigen::Matrix<float, kSpinHeights, kSpinRings>::Map(image.data());
  if (bins.rowwise().sum().dot(Eigen::Matrix<float, kSpinHeights, 1>::LinSpaced(-1, 1)) > 0)
    bins.colwise().reverseInPlace();
  bins /= bins.sum();
  return image;
}

}  // namespace pcl_copydetect
