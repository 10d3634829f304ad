#include "shape/frame.h"

#include <Eigen/Eigenvalues>

#include "base/parallel.h"
#include "base/prefetch.h"

namespace pcl_copydetect {
namespace {

constexpr std::size_t kChunk = 1U << 16U;

/// Sums of w, w p and w p p^T, with p taken from a point of the shape, to keep precision far from the origin.
struct Moments {
  double weight = 0;
  Eigen::Vector3d first = Eigen::Vector3d::Zero();
  Eigen::Matrix3d second = Eigen::Matrix3d::Zero();
};

Moments momentsOf(const Geometry& geometry, std::size_t begin, std::size_t end) {
  Moments sums;
  const Eigen::Vector3d& anchor = geometry.points.front();
  for (std::size_t i = begin; i < end; ++i) {
    if (!geometry.isMesh()) {
      const Eigen::Vector3d p = geometry.points[i] - anchor;
      sums.weight += 1;
      sums.first += p;
      sums.second.noalias() += p * p.transpose();
      continue;
    }
    prefetchCorners(geometry.triangles, i, geometry.points);
    const Triangle& t = geometry.triangles[i];
    const Eigen::Vector3d a = geometry.points[t[0]] - anchor, b = geometry.points[t[1]] - anchor,
                          c = geometry.points[t[2]] - anchor, sum = a + b + c;
    const double area = (b - a).cross(c - a).norm();
    sums.weight += area;
    sums.first += area / 3 * sum;
    for (int k = 0; k < 3; ++k) sums.second.col(k) += area / 12 * (a * a[k] + b * b[k] + c * c[k] + sum * sum[k]);
  }
  return sums;
}

template <typename Matrix>
Matrix asRotation(const Matrix& ascending) {
  Matrix axes = ascending.rowwise().reverse();
  axes.col(2) = axes.col(0).cross(axes.col(1));
  return axes;
}

}  // namespace

Points Frame::inward(const std::vector<Eigen::Vector3d>& points) const {
  const Eigen::Matrix3d turn = axes.transpose() / radius;
  Points moved(points.size());
  parallelChunks(points.size(), kChunk, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) moved[i] = (turn * (points[i] - centre)).cast<float>();
  });
  return moved;
}

Frame frameOf(const Geometry& geometry) {
  const std::size_t count = geometry.isMesh() ? geometry.triangles.size() : geometry.points.size();
  std::vector<Moments> parts(chunkCount(count, kChunk));
  parallelChunks(count, kChunk,
                 [&](std::size_t begin, std::size_t end) { parts[begin / kChunk] = momentsOf(geometry, begin, end); });
  Moments sums;
  for (const Moments& part : parts) {
    sums.weight += part.weight;
    sums.first += part.first;
    sums.second += part.second;
  }
  if (sums.weight == 0) throw Error("has no surface: its triangles have no area");
  const Eigen::Vector3d mean = sums.first / sums.weight;
  const Eigen::Matrix3d covariance = sums.second / sums.weight - mean * mean.transpose();
  if (!covariance.allFinite()) throw Error("has coordinates too large to work with");
  if (!(covariance.trace() > 0)) throw Error("has no extent: all its points coincide");
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver(covariance / covariance.trace());
  return {geometry.points.front() + mean, asRotation(solver.eigenvectors()), std::sqrt(covariance.trace()),
          solver.eigenvalues().reverse().cwiseMax(0).cwiseSqrt().cast<float>()};
}

Eigen::Matrix3f principalAxes(const Eigen::Matrix3f& covariance) {
  Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> solver;
  return asRotation(solver.computeDirect(covariance.cast<double>()).eigenvectors()).cast<float>();
}

}  // namespace pcl_copydetect
