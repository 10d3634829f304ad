#pragma once

#include "support/support.h"

// Deformations in closed form, for shapes of about unit radius around the origin.
namespace pcl_copydetect {

using samples::creature, samples::mapped, samples::posed;

/// Lays the x axis on a circle, with that many radians for each unit.
inline Geometry bent(const Geometry& geometry, double rate) {
  return mapped(geometry, [&](const Eigen::Vector3d& p) {
    const double radius = 1 / rate - p.y();
    return Eigen::Vector3d(radius * std::sin(rate * p.x()), 1 / rate - radius * std::cos(rate * p.x()), p.z());
  });
}

inline Geometry twisted(const Geometry& geometry, double rate) {
  return mapped(geometry, [&](const Eigen::Vector3d& p) {
    return Eigen::AngleAxisd(rate * p.x(), Eigen::Vector3d::UnitX()) * p;
  });
}

inline Geometry tapered(const Geometry& geometry, double rate) {
  return mapped(geometry, [&](const Eigen::Vector3d& p) {
    return Eigen::Vector3d(p.x(), (1 + rate * p.x()) * p.y(), (1 + rate * p.x()) * p.z());
  });
}

/// Strokes of a grab brush.
inline Geometry sculpted(Geometry geometry, std::uint64_t seed) {
  Random random(seed);
  for (int stroke = 0; stroke < 7; ++stroke) {
    const Eigen::Vector3d centre = geometry.points[random.below(geometry.points.size())],
                          pull = 0.2 * random.direction();
    geometry = mapped(std::move(geometry), [&](const Eigen::Vector3d& p) -> Eigen::Vector3d {
      const double reach = std::max(0.0, 1 - (p - centre).norm() / 0.7);
      return p + reach * reach * (3 - 2 * reach) * pull;
    });
  }
  return geometry;
}

}  // namespace pcl_copydetect
