#pragma once

#include <Eigen/Geometry>

#include "spatial/tree_kernels.h"

namespace pcl_copydetect {

/// These take an index among all blocks.
template <std::size_t Width>
void setLane(Columns<Width>& columns, std::size_t index, const Eigen::Vector3f& vector) {
  for (int axis = 0; axis < 3; ++axis) columns[axis][index % Width] = vector[axis];
}

template <std::size_t Width>
Eigen::Vector3f laneOf(const Columns<Width>& columns, std::size_t index) {
  return {columns[0][index % Width], columns[1][index % Width], columns[2][index % Width]};
}

/// Lanes as an Eigen array, and columns of them as a matrix with a row for each lane.
template <std::size_t Width>
auto lanes(std::array<float, Width>& values) {
  return Eigen::Array<float, Width, 1>::Map(values.data());
}

template <std::size_t Width>
auto lanes(const std::array<float, Width>& values) {
  return Eigen::Array<float, Width, 1>::Map(values.data());
}

template <std::size_t Width>
auto columns(Columns<Width>& values) {
  return Eigen::Matrix<float, Width, 3>::Map(values[0].data());
}

/// NaN, or a place as far off as the padding, would lead a search into the padding.
inline bool isSearchable(const Eigen::Vector3f& place) {
  return place.squaredNorm() < kFarAway;
}

/// The nodes above leaves that have these boxes, in kd order.
BoxLevels stacked(std::vector<Eigen::AlignedBox3f> boxes);

}  // namespace pcl_copydetect
