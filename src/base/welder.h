#pragma once

#include <pcl_copydetect/geometry.h>

#include <cstdint>
#include <cstring>
#include <vector>

#include "base/random.h"

namespace pcl_copydetect {

/// Gives equal points one index, in order of first appearance.
class Welder {
 public:
  explicit Welder(std::size_t expected) {
    points_.reserve(expected);
    rebuild(expected);
  }

  std::uint32_t add(const Eigen::Vector3d& point) {
    std::uint32_t& slot = slotOf(point);
    if (slot != kFree) return slot;
    const auto index = static_cast<std::uint32_t>(points_.size());
    slot = index;
    points_.push_back(point);
    if (2 * points_.size() > slots_.size()) rebuild(points_.size());
    return index;
  }

  /// Starts loading the memory that add(point) will need.
  void prefetch(const Eigen::Vector3d& point) const { __builtin_prefetch(&slots_[homeOf(point)]); }

  std::vector<Eigen::Vector3d> release() { return std::move(points_); }

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;

  std::size_t homeOf(const Eigen::Vector3d& point) const {
    const Eigen::Vector3d unsigned_zero = point.array() + 0.0;
    std::array<std::uint64_t, 3> bits{};
    std::memcpy(bits.data(), unsigned_zero.data(), sizeof bits);
    return scramble(scramble(scramble(bits[0]) + bits[1]) + bits[2]) & (slots_.size() - 1);
  }

  std::uint32_t& slotOf(const Eigen::Vector3d& point) {
    std::size_t at = homeOf(point);
    while (slots_[at] != kFree && points_[slots_[at]] != point) at = (at + 1) & (slots_.size() - 1);
    return slots_[at];
  }

  void rebuild(std::size_t expected) {
    std::size_t size = 16;
    while (size < 3 * expected) size *= 2;
    slots_.assign(size, kFree);
    for (std::uint32_t i = 0; i < points_.size(); ++i) slotOf(points_[i]) = i;
  }

  std::vector<Eigen::Vector3d> points_;
  std::vector<std::uint32_t> slots_;
};

}  // namespace pcl_copydetect
