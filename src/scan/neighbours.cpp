#include "scan/neighbours.h"

#include <ranges>

#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

/// An edge weakens by a factor of e over this many ranks.
constexpr float kRankDecay = 6;
/// The share of a score that moves on in each step.
constexpr float kOnward = 0.85F;
/// A model that is one standard deviation ahead starts with e to this power times as much.
constexpr float kSharpness = 2;

auto asVector(std::vector<float>& values) {
  return Eigen::VectorXf::Map(values.data(), static_cast<Eigen::Index>(values.size()));
}

void sortByLikeness(std::vector<Likeness>& list) {
  std::ranges::sort(list, {}, [](const Likeness& other) { return std::pair(-other.likeness, other.model); });
}

/// Each pair in both of its lists, once.
std::vector<std::vector<Likeness>> completed(const std::vector<std::vector<Likeness>>& lists) {
  std::vector<std::vector<Likeness>> all = lists;
  for (const auto& [own, list] : std::views::enumerate(lists)) {
    for (const Likeness& other : list) {
      if (!std::ranges::contains(lists[other.model], own, &Likeness::model))
        all[other.model].push_back({own, other.likeness});
    }
  }
  return all;
}

/// Likest first, once a model that is like very many, such as a plain box, has been marked down for it.
std::vector<std::vector<Likeness>> ranked(std::vector<std::vector<Likeness>> lists) {
  constexpr std::size_t kNearest = 10;
  std::vector<double> usual;
  for (std::vector<Likeness>& list : lists) {
    sortByLikeness(list);
    const auto nearest = list | std::views::take(kNearest) | std::views::transform(&Likeness::likeness);
    usual.push_back(shareOf(std::ranges::fold_left(nearest, 0.0, std::plus()), nearest.size()));
  }
  for (std::vector<Likeness>& list : lists) {
    for (Likeness& other : list) other.likeness -= usual[other.model] / 2;
    sortByLikeness(list);
  }
  return lists;
}

}  // namespace

std::vector<float> standardised(std::vector<float> scores) {
  auto values = asVector(scores);
  values.array() -= values.mean();
  values /= std::sqrt(values.squaredNorm() / static_cast<float>(scores.size())) + 1e-12F;
  return scores;
}

NeighbourGraph::NeighbourGraph(const std::vector<std::vector<Likeness>>& lists) {
  const auto size = static_cast<Eigen::Index>(lists.size());
  std::vector<Eigen::Triplet<float>> entries;
  for (const auto& [own, list] : std::views::enumerate(ranked(completed(lists)))) {
    for (const auto& [rank, other] : std::views::enumerate(list) | std::views::take(kListed))
      entries.emplace_back(own, other.model, std::exp(-static_cast<float>(rank) / kRankDecay));
  }
  Eigen::SparseMatrix<float> forward(size, size);
  forward.setFromTriplets(entries.begin(), entries.end());
  const Eigen::SparseMatrix<float> backward = forward.transpose();
  // Models that name each other are joined much more firmly. The weak one-way edge keeps an odd one in reach.
  edges_ = forward.cwiseProduct(backward) + 0.01F * (forward + backward);
  const Eigen::VectorXf balance = ((edges_ * Eigen::VectorXf::Ones(size)).array() + 1e-6F).rsqrt();
  edges_ = balance.asDiagonal() * edges_ * balance.asDiagonal();
}

std::vector<float> NeighbourGraph::diffuse(const std::vector<float>& scores) const {
  std::vector<float> spread = standardised(scores);
  auto flow = asVector(spread);
  flow = ((flow.array() - flow.maxCoeff()) * kSharpness).exp();
  const Eigen::VectorXf source = flow;
  for (int step = 0; step < 25; ++step) flow = (kOnward * (edges_ * flow) + (1 - kOnward) * source).eval();
  return spread;
}

}  // namespace pcl_copydetect
