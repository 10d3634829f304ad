#pragma once

#include "describe/balls.h"
#include "describe/codes.h"

namespace pcl_copydetect {

using ModelId = std::int64_t;

/// A stored ball's label holds its model above its size and place, which are all that voting needs.
constexpr unsigned int kPlaceBits = 30;
std::uint32_t placeOf(const Ball& ball);
constexpr std::uint64_t labelOf(ModelId model, std::uint32_t place) {
  return static_cast<std::uint64_t>(model) << kPlaceBits | place;
}
constexpr ModelId modelOf(std::uint64_t label) {
  return static_cast<ModelId>(label >> kPlaceBits);
}

struct Vote {
  ModelId model;
  float weight;
};

/// Up to `count` models, by how many of the query's balls found one of theirs and agree on the scale and on the
/// distances between them.
std::vector<Vote> voteByBalls(const std::vector<Ball>& balls, const std::vector<std::vector<CodeHit>>& hits,
                              std::size_t count);

/// A triangle key that a model shares with the query.
struct KeyHit {
  ModelId model;
  float log_scale;
  /// How many models have that key.
  std::size_t holders;
};

/// Up to `count` models, by how many shared keys agree on the scale. Common keys count for less.
std::vector<Vote> voteByKeys(std::vector<KeyHit> hits, std::size_t count);

}  // namespace pcl_copydetect
