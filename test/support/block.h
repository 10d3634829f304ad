#pragma once

#include <numbers>

#include "support/support.h"

// A part in millimetres whose views, defects and deviations are known in closed form.
namespace pcl_copydetect::block {

/// Convex, and with no turn that lays it on itself.
inline const std::vector<Eigen::Vector2d> kOutline{{-50, -30}, {55, -30}, {45, 10}, {-5, 38}, {-42, 22}};
constexpr double kTop = 15;

inline Geometry model() {
  return samples::prism(kOutline, 2 * kTop);
}

/// The multiple of `ray` at which it enters the block from `eye`, or 0 if it misses.
inline double entry(const Eigen::Vector3d& eye, const Eigen::Vector3d& ray) {
  double in = 0, out = INFINITY;
  const auto clip = [&](const Eigen::Vector3d& outward, const Eigen::Vector3d& place) {
    const double along = outward.dot(place - eye) / outward.dot(ray);
    outward.dot(ray) < 0 ? in = std::max(in, along) : out = std::min(out, along);
  };
  for (const double side : {-1, 1}) clip({0, 0, side}, {0, 0, side * kTop});
  for (std::size_t i = 0; i < kOutline.size(); ++i) {
    const Eigen::Vector2d edge = kOutline[(i + 1) % kOutline.size()] - kOutline[i];
    clip({edge.y(), -edge.x(), 0}, {kOutline[i].x(), kOutline[i].y(), 0});
  }
  return in < out ? in : 0;
}

/// From the frame of a camera, in metres, to the block's. It sees the top and two sides from 40 cm.
inline Eigen::Affine3d camera(double roll = 0) {
  const Eigen::Vector3d ahead = -Eigen::Vector3d(0.5, -0.5, 0.7).normalized();
  return Eigen::Translation3d(-400 * ahead) * Eigen::Quaterniond::FromTwoVectors(Eigen::Vector3d::UnitZ(), ahead) *
         Eigen::AngleAxisd(roll, Eigen::Vector3d::UnitZ()) * Eigen::Scaling(1000.0);
}

constexpr int kPixels = 240;
constexpr Intrinsics kLens{.fx = 640, .fy = 640, .cx = 119.5, .cy = 119.5};

inline Eigen::Vector3d rayOf(int pixel) {
  const auto [row, column] = std::div(pixel, kPixels);
  return {(column - kLens.cx) / kLens.fx, (row - kLens.cy) / kLens.fy, 1};
}

/// In metres.
inline double depthOf(int pixel, const Eigen::Affine3d& camera) {
  return entry(camera.translation(), camera.linear() * rayOf(pixel));
}

/// A round boss on the top, or with a negative height a dent, whose profile is a squared cosine.
struct Bump {
  double height = 0, radius = 10;
  Eigen::Vector3d centre{8, -4, kTop};

  Eigen::Vector3d operator()(const Eigen::Vector3d& point) const {
    const double phase = std::numbers::pi / 2 * std::min(1.0, (point - centre).norm() / radius);
    return point + height * std::pow(std::cos(phase), 2) * Eigen::Vector3d::UnitZ();
  }
  double areaBeyond(double tolerance) const {
    return std::pow(2 * radius * std::acos(std::sqrt(tolerance / std::abs(height))), 2) / std::numbers::pi;
  }
};

/// A depth frame of the block after `flaw` has moved its points, with `noise` millimetres and 0.2% strays.
inline Geometry frame(const Eigen::Affine3d& camera, double noise, const auto& flaw, std::uint64_t seed = 1) {
  Random random(seed);
  Geometry scan;
  for (int pixel = 0; pixel < kPixels * kPixels; ++pixel) {
    const double depth = depthOf(pixel, camera);
    if (depth == 0) continue;
    const Eigen::Vector3d point = camera.inverse() * flaw(camera * (depth * rayOf(pixel)));
    const double error = random.uniform() < 0.002 ? random.uniform(-30, 80) : noise * random.normal();
    scan.points.emplace_back(point + error / 1000 * point.normalized());
  }
  return scan;
}

}  // namespace pcl_copydetect::block
