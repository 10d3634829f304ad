#include "spatial/kd_order.h"

#include <numeric>

#include "base/parallel.h"
#include "base/random.h"
#include "spatial/kd_kernels.h"

namespace pcl_copydetect {
namespace {

template <typename Vector>
void split(const std::vector<Vector>& vectors, std::uint32_t* first, std::size_t count, std::size_t leaf) {
  if (count <= leaf) return;
  Vector low = vectors[*first], high = low;
  for (std::size_t i = 1, step = 1 + count / 32; i < count; i += step) {
    low = low.cwiseMin(vectors[first[i]]);
    high = high.cwiseMax(vectors[first[i]]);
  }
  int axis = 0;
  (high - low).maxCoeff(&axis);
  std::size_t left = leaf;
  while (2 * left < count) left *= 2;
  kernels::splitAtRank(vectors[0].data() + axis, Vector::SizeAtCompileTime, first, count, left);
  const auto half = [&](std::size_t i) {
    i == 0 ? split(vectors, first, left, leaf) : split(vectors, first + left, count - left, leaf);
  };
  if (count - left > 8192 && 2 * (count - left) >= left) {
    parallelFor(2, half);
  } else {
    half(0);
    half(1);
  }
}

template <typename Vector>
std::vector<std::uint32_t> order(const std::vector<Vector>& vectors, std::size_t leaf) {
  std::vector<std::uint32_t> indices(vectors.size());
  std::iota(indices.begin(), indices.end(), 0);
  split(vectors, indices.data(), indices.size(), leaf);
  return indices;
}

}  // namespace

std::vector<std::uint32_t> kdOrder(const Points& points, std::size_t leaf) {
  return order(points, leaf);
}

std::vector<std::uint32_t> kdOrder(const std::vector<Eigen::Matrix<float, 6, 1>>& boxes, std::size_t leaf) {
  return order(boxes, leaf);
}

std::vector<std::uint32_t> spreadOrder(std::size_t count) {
  // Each round halves the cells and adds one item to every half that has none. Which item is drawn at random, since
  // always the first would favour one corner of each cell.
  std::vector<std::uint32_t> order;
  if (count == 0) return order;
  order.reserve(count);
  std::size_t cell = 1;
  while (cell < count) cell *= 2;
  order.push_back(scramble(count) % count);
  for (cell /= 2; cell > 0; cell /= 2) {
    for (std::size_t i = 0, taken = order.size(); i < taken; ++i) {
      const std::size_t other_half = (order[i] ^ cell) & ~(cell - 1), draw = scramble(order.size());
      if (other_half < count)
        order.push_back(other_half + (other_half + cell <= count ? draw & (cell - 1) : draw % (count - other_half)));
    }
  }
  return order;
}

}  // namespace pcl_copydetect
