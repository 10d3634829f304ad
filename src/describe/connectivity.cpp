#include "describe/connectivity.h"

#include "base/prefetch.h"
#include "base/random.h"

namespace pcl_copydetect {

Connectivity connectivityOf(const Shape& shape) {
  if (!shape.isMesh()) return {};
  // Weisfeiler and Leman's refinement: each round folds the neighbours' labels into a vertex's own.
  std::vector<std::uint64_t> labels(shape.vertices().size(), 1), sums(labels.size());
  const std::vector<Triangle>& triangles = shape.triangles();
  for (int round = 0; round < 4; ++round) {
    for (std::size_t i = 0; i < triangles.size(); ++i) {
      prefetchCorners(triangles, i, labels);
      prefetchCorners(triangles, i, sums);
      const auto [a, b, c] = triangles[i];
      const std::uint64_t sum = labels[a] + labels[b] + labels[c];
      for (const std::uint32_t corner : {a, b, c}) sums[corner] += sum;
    }
    std::transform(sums.begin(), sums.end(), labels.begin(), scramble);
  }
  constexpr std::size_t kSets = 1024;
  Connectivity connectivity;
  std::vector<Eigen::Vector4d> sets(kSets, Eigen::Vector4d::Zero());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    connectivity.fingerprint += labels[i];
    sets[labels[i] % kSets] += shape.vertices()[i].cast<double>().homogeneous().eval();
  }
  std::size_t lone = 0;
  for (const Eigen::Vector4d& sum : sets) {
    if (sum.w() > 0) connectivity.landmarks.emplace_back(sum.hnormalized().cast<float>());
    lone += sum.w() == 1 ? 1 : 0;
  }
  connectivity.irregular = lone >= 30 || connectivity.landmarks.size() >= 128;
  return connectivity;
}

}  // namespace pcl_copydetect
