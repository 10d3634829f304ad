#pragma once

#include "support/support.h"

// Deformations in closed form, for shapes of about unit radius around the origin.
namespace pcl_copydetect {

template <typename Move>
Geometry mapped(Geometry geometry, const Move& move) {
  for (Eigen::Vector3d& point : geometry.points) point = move(point);
  return geometry;
}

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

/// Turns each end about a joint of its own, as limbs are.
inline Geometry posed(const Geometry& geometry, double angle) {
  return mapped(geometry, [&](const Eigen::Vector3d& p) -> Eigen::Vector3d {
    const Eigen::Vector3d joint(p.x() > 0 ? 0.6 : -0.6, 0, 0);
    const double share = std::clamp((std::abs(p.x()) - 0.35) / 0.5, 0.0, 1.0);
    return joint +
           Eigen::AngleAxisd(angle * share * share * (3 - 2 * share), Eigen::Vector3d::Unit(p.x() > 0 ? 2 : 1)) *
               (p - joint);
  });
}

/// A long body with many lumps and dents. All seeds give the same build on the same grid, as a template mesh does.
inline Geometry creature(std::uint64_t seed, double relief = 0.3) {
  Random random(seed);
  std::vector<std::pair<Eigen::Vector3d, double>> lumps(160);
  for (auto& [place, height] : lumps)
    std::tie(place, height) = std::tuple{random.direction(), random.uniform(-relief, relief)};
  const Eigen::Vector3d sides(1.6, 0.45, 0.35);
  return mapped(samples::ball(60), [&](const Eigen::Vector3d& pole_on_z) -> Eigen::Vector3d {
    const Eigen::Vector3d ray(pole_on_z.z(), pole_on_z.x(), pole_on_z.y());
    double swell = 1;
    for (const auto& [place, height] : lumps)
      swell += height * std::exp(-40 * (ray - place).cwiseProduct(sides).squaredNorm());
    return ray.cwiseProduct(sides).cwiseProduct(Eigen::Vector3d(1, swell, swell));
  });
}

}  // namespace pcl_copydetect
