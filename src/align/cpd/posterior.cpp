#include "align/cpd/posterior.h"

#include <cstring>
#include <numeric>

#include "base/parallel.h"

namespace pcl_copydetect {

Posterior::Posterior(const std::vector<Eigen::Vector3d>& source, const std::vector<Eigen::Vector3d>& target,
                     const CpdResult& result, double outlier_weight)
    : source_(result.apply(source), "source"),
      target_(target, "target"),
      mixture_{target_.toInput().inverse() * source_.toInput(), std::pow(result.sigma / target_.radius, 2)},
      outlier_term_(outlierTerm(mixture_.sigma2, outlier_weight, source_.size(), target_.size())) {
  if (!(mixture_.sigma2 > 0)) throw Error("P exists only after a registration");
}

std::vector<CpdCorrespondence> Posterior::correspondences() const {
  // A probability's bits above its column's index: the largest number is the row's winner, whichever thread is first.
  std::vector<std::atomic<std::uint64_t>> winners(source_.size());
  forEachColumn([&](const PosteriorColumn& column) {
    for (std::size_t i = 0; i < column.size; ++i) {
      std::uint32_t bits = 0;
      std::memcpy(&bits, &column.probabilities[i], sizeof bits);
      const std::uint64_t entry = std::uint64_t{bits} << 32U | column.target;
      std::atomic<std::uint64_t>& winner = winners[column.sources[i]];
      std::uint64_t held = winner.load(std::memory_order_relaxed);
      while (held < entry && !winner.compare_exchange_weak(held, entry)) {
      }
    }
  });
  std::vector<CpdCorrespondence> pairs;
  for (std::size_t m = 0; m < winners.size(); ++m) {
    const auto bits = static_cast<std::uint32_t>(winners[m] >> 32U);
    if (bits == 0) continue;
    pairs.push_back({source_.origin[m], target_.origin[winners[m] & UINT32_MAX]});
    std::memcpy(&pairs.back().probability, &bits, sizeof bits);
  }
  std::sort(pairs.begin(), pairs.end(), [](const auto& a, const auto& b) { return a.source < b.source; });
  return pairs;
}

std::vector<CpdCorrespondence> cpdCorrespondences(const std::vector<Eigen::Vector3d>& source,
                                                  const std::vector<Eigen::Vector3d>& target, const CpdResult& result,
                                                  double outlier_weight) {
  return Posterior(source, target, result, outlier_weight).correspondences();
}

Eigen::SparseMatrix<float> cpdProbabilities(const std::vector<Eigen::Vector3d>& source,
                                            const std::vector<Eigen::Vector3d>& target, const CpdResult& result,
                                            double outlier_weight) {
  const Posterior posterior(source, target, result, outlier_weight);
  const auto &rows = posterior.source().origin, &columns = posterior.target().origin;
  Eigen::SparseMatrix<float> p(static_cast<Eigen::Index>(source.size()), static_cast<Eigen::Index>(target.size()));
  int* starts = p.outerIndexPtr();
  std::atomic<std::size_t> entries{0};
  posterior.forEachColumn([&](const PosteriorColumn& column) {
    if ((entries += column.size) > 1'000'000'000) throw Error("P has over a billion entries; downsample the clouds");
    starts[columns[column.target] + 1] = static_cast<int>(column.size);
  });
  std::partial_sum(starts, starts + target.size() + 1, starts);
  p.resizeNonZeros(starts[target.size()]);
  posterior.forEachColumn([&](const PosteriorColumn& column) {
    std::vector<std::pair<int, float>> sorted(column.size);
    for (std::size_t i = 0; i < column.size; ++i) sorted[i] = {rows[column.sources[i]], column.probabilities[i]};
    std::sort(sorted.begin(), sorted.end());
    int at = starts[columns[column.target]];
    for (const auto& [row, probability] : sorted) {
      p.innerIndexPtr()[at] = row;
      p.valuePtr()[at++] = probability;
    }
  });
  return p;
}

}  // namespace pcl_copydetect
