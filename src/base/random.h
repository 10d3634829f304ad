#pragma once

#include <Eigen/Geometry>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace pcl_copydetect {

/// Spreads the bits of a number evenly (the SplitMix64 finaliser). Catalogues store its results, so it cannot change.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31U);
}

/// Seeded draws that are the same with every standard library, which <random>'s distributions are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(scramble(seed + 1)) {}

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }
  std::size_t below(std::size_t count) { return engine_() % count; }
  double normal() {
    const double length = std::sqrt(-2 * std::log(1 - uniform()));
    return length * std::cos(uniform(0, 2 * M_PI));
  }
  // Braces fix the order in which the arguments are drawn.
  Eigen::Vector3d uniformVector(double low, double high) {
    return Eigen::Vector3d{uniform(low, high), uniform(low, high), uniform(low, high)};
  }
  Eigen::Vector3d normalVector() { return Eigen::Vector3d{normal(), normal(), normal()}; }
  Eigen::Vector3d direction() { return normalVector().normalized(); }
  Eigen::Matrix3d rotation() {
    return Eigen::Quaterniond{normal(), normal(), normal(), normal()}.normalized().toRotationMatrix();
  }
  template <typename Item>
  void shuffle(std::vector<Item>& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace pcl_copydetect
