#include "shape/rounding.h"

#include <charconv>
#include <numbers>

#include "shape/shape.h"

namespace pcl_copydetect {
namespace {

struct Digits {
  int count, exponent;
};

/// Of the shortest decimal that stands for the value. A float that was made of a short decimal still has that one.
Digits digitsOf(double value, bool as_float) {
  std::array<char, 32> text{};
  const auto write = [&](auto number) {
    return std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific).ptr;
  };
  char* const end = as_float ? write(static_cast<float>(std::abs(value))) : write(std::abs(value));
  char* const e = std::find(text.begin(), end, 'e');
  return {std::max(1, static_cast<int>(e - text.begin()) - 1), static_cast<int>(std::strtol(e + 1, nullptr, 10))};
}

}  // namespace

double roundingOf(const Geometry& geometry, double most) {
  constexpr int kFloatDigits = std::numeric_limits<float>::max_digits10;
  const std::vector<Eigen::Vector3d> some = thinned(geometry.points, 128);
  const bool floats = std::ranges::all_of(some, [](const Eigen::Vector3d& point) {
    return (point.cast<float>().cast<double>().array() == point.array()).all();
  });
  // Text has either so many digits or so many decimals.
  int most_digits = 0, finest_place = INT32_MAX;
  for (const Eigen::Vector3d& point : some) {
    for (const double value : point) {
      if (value == 0) continue;
      const auto [count, exponent] = digitsOf(value, floats);
      most_digits = std::max(most_digits, count);
      finest_place = std::min(finest_place, exponent - count + 1);
    }
  }
  const Eigen::AlignedBox3d box = geometry.bounds();
  const double largest = box.min().cwiseAbs().cwiseMax(box.max().cwiseAbs()).maxCoeff();
  const double decimal_step =
      std::pow(10.0, std::max(finest_place, digitsOf(largest, false).exponent - most_digits + 1));
  const double float_step = most_digits <= kFloatDigits ? largest * std::numeric_limits<float>::epsilon() : 0;
  const auto error_of = [&](double step) {
    const double error = std::numbers::sqrt3 / 2 * step;
    return error <= most ? error : 0;
  };
  return std::max(error_of(decimal_step), error_of(float_step));
}

}  // namespace pcl_copydetect
