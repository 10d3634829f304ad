#pragma once

#include "spatial/kd_order.h"

namespace pcl_copydetect {

/// Numbers the occupied cells of a grid in the order in which they are met.
class Voxels {
 public:
  Voxels(const Points& points, float side);

  std::size_t size() const { return keys_.size(); }
  std::uint32_t cellOf(std::size_t point) const { return cell_of_[point]; }

  /// The groups of cells that touch, as lists of points, largest first.
  std::vector<std::vector<std::uint32_t>> clusters() const;
  /// The mean of each cell's points.
  Points means(const Points& points) const;

 private:
  std::size_t slotOf(std::uint64_t key) const;

  std::vector<std::uint32_t> cell_of_;  ///< by point
  std::vector<std::uint64_t> keys_;     ///< by cell
  std::vector<std::uint32_t> slots_;
};

}  // namespace pcl_copydetect
