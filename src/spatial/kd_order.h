#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

namespace pcl_copydetect {

using Points = std::vector<Eigen::Vector3f>;

/// An order in which every aligned run of leaf * 2^k items is one cell of a kd-tree. Trees, coarse levels and even
/// subsets all read their structure from this order.
std::vector<std::uint32_t> kdOrder(const Points& points, std::size_t leaf);

/// The same for boxes, which keeps long ones apart from short ones. The first three numbers are the low corner.
std::vector<std::uint32_t> kdOrder(const std::vector<Eigen::Matrix<float, 6, 1>>& boxes, std::size_t leaf);

/// An order of `count` kd-ordered items in which every prefix is spread evenly over them.
std::vector<std::uint32_t> spreadOrder(std::size_t count);

template <typename Item>
std::vector<Item> reordered(const std::vector<Item>& items, const std::vector<std::uint32_t>& order) {
  std::vector<Item> result;
  result.reserve(order.size());
  for (const std::uint32_t index : order) result.push_back(items[index]);
  return result;
}

}  // namespace pcl_copydetect
