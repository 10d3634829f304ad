#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include "base/random.h"

namespace pcl_copydetect {

/// Gives equal points one index, in order of first appearance. Points are Eigen vectors of three numbers.
template <typename Point>
class Welder {
 public:
  explicit Welder(std::size_t expected) {
    points_.reserve(expected);
    rebuild(expected);
  }

  /// Adds point_at(i) for each i below `count`, and writes its index to indices[i].
  template <typename PointAt>
  void add(std::size_t count, const PointAt& point_at, std::uint32_t* indices) {
    // In batches, so that the loads of slots, and then those of the points in them, overlap.
    constexpr std::size_t kBatch = 96;
    std::array<Point, kBatch> batch;
    std::array<std::size_t, kBatch> homes{};
    for (std::size_t first = 0; first < count; first += kBatch) {
      const std::size_t size = std::min(kBatch, count - first);
      if (2 * (points_.size() + size) > slots_.size()) rebuild(points_.size() + size);
      for (std::size_t i = 0; i < size; ++i) {
        batch[i] = point_at(first + i) + Point::Zero();  // -0 becomes 0
        homes[i] = homeOf(batch[i]);
        __builtin_prefetch(&slots_[homes[i]]);
      }
      for (std::size_t i = 0; i < size; ++i)
        __builtin_prefetch(points_.data() + std::min<std::size_t>(slots_[homes[i]], points_.size()));
      for (std::size_t i = 0; i < size; ++i) {
        std::uint32_t& slot = slotOf(batch[i], homes[i]);
        if (slot == kFree) {
          slot = points_.size();
          points_.push_back(batch[i]);
        }
        indices[first + i] = slot;
      }
    }
  }

  std::vector<Point> release() { return std::move(points_); }

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;

  std::size_t homeOf(const Point& point) const {
    std::uint64_t hash = 0;
    for (const auto coordinate : {point.x(), point.y(), point.z()}) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &coordinate, sizeof coordinate);
      hash = scramble(hash + bits);
    }
    return hash & (slots_.size() - 1);
  }

  /// By their bits, since NaN equals nothing and each one would lengthen the same chain.
  std::uint32_t& slotOf(const Point& point, std::size_t at) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    while (slots_[at] != kFree && std::memcmp(points_[slots_[at]].data(), point.data(), sizeof point) != 0)
      at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  void rebuild(std::size_t expected) {
    std::size_t size = 16;
    while (size < 3 * expected) size *= 2;
    slots_.assign(size, kFree);
    for (std::uint32_t i = 0; i < points_.size(); ++i) slotOf(points_[i], homeOf(points_[i])) = i;
  }

  std::vector<Point> points_;
  std::vector<std::uint32_t> slots_;
};

}  // namespace pcl_copydetect
