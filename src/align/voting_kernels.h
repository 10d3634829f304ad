#pragma once

#include "spatial/tree_kernels.h"

namespace pcl_copydetect {

constexpr std::size_t kPairsPerBlock = 64;

/// Points in the frame of a reference point, whose normal is the z axis. Angles are shares of a full turn.
struct alignas(64) PairBlock {
  Columns<kPairsPerBlock> at, normal;
  /// From the z axis, and about it.
  std::array<float, kPairsPerBlock> distance, bearing;
  /// The normal's angle from the z axis; and about it, from the bearing.
  std::array<float, kPairsPerBlock> tilt, twist;
};

struct Peak {
  int count;
  std::size_t point;
  /// Between two of the tally's, by their votes.
  float turn;
};

namespace kernels {

/// Fills in the distances and angles.
void measurePairs(PairBlock& block);

/// The tally has a row of points, a multiple of 64, for each turn. A pose's votes spread over two turns, so this finds
/// the best two that follow each other, and clears them.
Peak takePeak(std::uint8_t* tally, std::size_t turns, std::size_t points);

}  // namespace kernels
}  // namespace pcl_copydetect
