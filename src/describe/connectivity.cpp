#include "describe/connectivity.h"

#include "base/random.h"

namespace pcl_copydetect {

Connectivity connectivityOf(const Shape& shape) {
  // Weisfeiler and Leman's refinement: each round folds the neighbours' labels into a vertex's own.
  std::vector<std::uint64_t> labels(shape.vertices().size(), 1), sums(labels.size());
  for (int round = 0; round < 4; ++round) {
    for (const auto& [a, b, c] : shape.triangles()) {
      const std::uint64_t sum = labels[a] + labels[b] + labels[c];
      for (const std::uint32_t corner : {a, b, c}) sums[corner] += sum;
    }
    std::transform(sums.begin(), sums.end(), labels.begin(), scramble);
  }
  // Labels are random numbers, so those under a bound are the same random sample in equal meshes.
  const std::uint64_t bound = UINT64_MAX / (1 + labels.size() / 1024);
  Connectivity connectivity;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> sample;
  for (std::uint32_t i = 0; i < labels.size(); ++i) {
    connectivity.fingerprint += labels[i];
    if (labels[i] <= bound) sample.emplace_back(labels[i], i);
  }
  std::sort(sample.begin(), sample.end());
  for (std::size_t i = 0; i < sample.size(); ++i) {
    const auto same = [&](std::size_t other) {
      return other < sample.size() && sample[other].first == sample[i].first;
    };
    if (!same(i - 1) && !same(i + 1)) connectivity.landmarks.push_back(sample[i].second);
  }
  return connectivity;
}

}  // namespace pcl_copydetect
