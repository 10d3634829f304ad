#include "spatial/kd_order.h"

#include <algorithm>
#include <array>

#include "base/parallel.h"
#include "base/random.h"

namespace pcl_copydetect {
namespace {

/// One vector load covers the coordinates; the last lane holds the index and is never split on.
template <int Size>
struct alignas(16) Item {
  std::array<float, Size - 1> at;
  std::uint32_t index;
};

/// Without branches, whose mispredictions are most of std::nth_element's time.
template <typename Item, typename Test>
Item* partition(Item* first, Item* last, const Test& goes_first) {
  Item* border = first;
  for (Item* item = first; item != last; ++item) {
    const Item moved = *item;
    const bool goes = goes_first(*item);
    *item = *border;
    *border = moved;
    border += goes ? 1 : 0;
  }
  return border;
}

template <typename Item>
void select(Item* first, Item* nth, Item* last, int axis) {
  while (nth != first && nth != last) {
    // The pivot is the sample whose rank is nearest to the wanted one's.
    const auto count = static_cast<std::size_t>(last - first);
    const std::size_t samples = count > 256 ? 31 : count > 8 ? 3 : 1;
    std::array<float, 31> keys;  // filled as far as it is read
    const std::size_t step = count / samples, offset = scramble(count) % step;
    for (std::size_t i = 0; i < samples; ++i) keys[i] = first[i * step + offset].at[axis];
    std::sort(keys.begin(), keys.begin() + samples);
    const float pivot = keys[(nth - first) * samples / count];
    Item* border = partition(first, last, [&](const Item& item) { return item.at[axis] < pivot; });
    if (border == first) {
      border = partition(first, last, [&](const Item& item) { return !(item.at[axis] > pivot); });
      if (nth < border) return;
    }
    (nth < border ? last : first) = border;
  }
}

template <int Size>
void split(Item<Size>* first, std::size_t count, std::size_t leaf) {
  if (count <= leaf) return;
  using Coordinates = Eigen::Array<float, Size - 1, 1>;
  Coordinates low = Coordinates::Map(first->at.data()), high = low;
  for (std::size_t i = 1, step = 1 + count / 64; i < count; i += step) {
    low = low.min(Coordinates::Map(first[i].at.data()));
    high = high.max(Coordinates::Map(first[i].at.data()));
  }
  int axis = 0;
  (high - low).maxCoeff(&axis);
  std::size_t left = leaf;
  while (2 * left < count) left *= 2;
  select(first, first + left, first + count, axis);
  const auto half = [&](std::size_t i) { i == 0 ? split(first, left, leaf) : split(first + left, count - left, leaf); };
  if (count - left > 8192 && 2 * (count - left) >= left) {
    parallelFor(2, half);
  } else {
    half(0);
    half(1);
  }
}

template <int Size, typename Vector>
std::vector<std::uint32_t> order(const std::vector<Vector>& vectors, std::size_t leaf) {
  std::vector<Item<Size>> items(vectors.size());
  for (std::uint32_t i = 0; i < items.size(); ++i) {
    std::copy_n(vectors[i].data(), Vector::SizeAtCompileTime, items[i].at.data());
    items[i].index = i;
  }
  split(items.data(), items.size(), leaf);
  std::vector<std::uint32_t> indices(items.size());
  std::transform(items.begin(), items.end(), indices.begin(), [](const Item<Size>& item) { return item.index; });
  return indices;
}

}  // namespace

std::vector<std::uint32_t> kdOrder(const Points& points, std::size_t leaf) {
  return order<4>(points, leaf);
}

std::vector<std::uint32_t> kdOrder(const std::vector<Eigen::Matrix<float, 6, 1>>& boxes, std::size_t leaf) {
  return order<8>(boxes, leaf);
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
      const std::size_t other_half = (order[i] / cell ^ 1U) * cell;
      if (other_half < count) order.push_back(other_half + scramble(order.size()) % std::min(cell, count - other_half));
    }
  }
  return order;
}

}  // namespace pcl_copydetect
