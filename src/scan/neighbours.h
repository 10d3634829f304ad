#pragma once

#include <Eigen/SparseCore>
#include <cstdint>
#include <vector>

namespace pcl_copydetect {

struct Likeness {
  std::int64_t model;
  double likeness;
};

/// Models that look alike, joined. A scan that resembles a few chairs resembles the chairs next to them too.
class NeighbourGraph {
 public:
  /// How many of a model's likest are worth listing.
  static constexpr std::size_t kListed = 48;

  NeighbourGraph() = default;
  /// For each model, some others in any order. Likeness is symmetric, so a pair need be in only one of its two lists:
  /// a model that is added leaves the lists of the older ones as they are.
  explicit NeighbourGraph(const std::vector<std::vector<Likeness>>& lists);

  /// Lets the best of the scores flow along the edges.
  std::vector<float> diffuse(const std::vector<float>& scores) const;

 private:
  Eigen::SparseMatrix<float> edges_;
};

/// In standard deviations from their mean.
std::vector<float> standardised(std::vector<float> scores);

}  // namespace pcl_copydetect
