#pragma once

#include <pcl_copydetect/identify.h>

#include "support/support.h"

// A depth camera that shares nothing with the product's renderer: it intersects rays with triangles. Models are in
// millimetres, and frames in metres.
namespace pcl_copydetect::cell {

inline const IdentifyOptions kToScale{.top = 5, .scale = 1000};

struct Shot {
  /// Row by row, with NaN where nothing was measured.
  Geometry frame;
  /// For each point, the mesh that it lies on, or -1.
  std::vector<int> meshes;
};

struct Sensor {
  int width = 400, height = 300;
  double focal = 900, noise = 0.15e-3;

  Shot shoot(const std::vector<Geometry>& meshes, std::uint64_t seed = 1) const {
    const auto count = static_cast<std::size_t>(width) * height;
    std::vector<double> depths(count, INFINITY), cosines(count);
    Shot shot{{}, std::vector<int>(count, -1)};
    for (std::size_t mesh = 0; mesh < meshes.size(); ++mesh) {
      for (const auto& [i, j, k] : meshes[mesh].triangles) {
        const Eigen::Vector3d &a = meshes[mesh].points[i], &b = meshes[mesh].points[j], &c = meshes[mesh].points[k];
        Eigen::AlignedBox2d box;
        for (const Eigen::Vector3d& corner : {a, b, c})
          box.extend(focal * corner.hnormalized() + Eigen::Vector2d(width, height) / 2);
        box.clamp({Eigen::Vector2d::Zero(), Eigen::Vector2d(width - 1, height - 1)});
        const Eigen::Vector3d normal = (b - a).cross(c - a).normalized();
        for (int row = static_cast<int>(box.min().y()); row <= box.max().y(); ++row) {
          for (int column = static_cast<int>(box.min().x()); column <= box.max().x(); ++column) {
            const int pixel = row * width + column;
            const Eigen::Vector3d ray = rayOf(pixel);
            const Eigen::Array3d sides(ray.dot(a.cross(b)), ray.dot(b.cross(c)), ray.dot(c.cross(a)));
            const double depth = normal.dot(a) / normal.dot(ray);
            if (!(((sides >= 0).all() || (sides <= 0).all()) && depth < depths[pixel])) continue;
            depths[pixel] = depth;
            cosines[pixel] = std::abs(normal.dot(ray.normalized()));
            shot.meshes[pixel] = static_cast<int>(mesh);
          }
        }
      }
    }
    Random random(seed);
    for (std::size_t pixel = 0; pixel < count; ++pixel) {
      const bool lost = cosines[pixel] < 0.25;
      shot.meshes[pixel] = lost ? -1 : shot.meshes[pixel];
      shot.frame.points.emplace_back(rayOf(static_cast<int>(pixel)) *
                                     (lost ? NAN : depths[pixel] + noise * random.normal()));
    }
    return shot;
  }

  Eigen::Vector3d rayOf(int pixel) const {
    const auto [row, column] = std::div(pixel, width);
    return {(column - width / 2.0) / focal, (row - height / 2.0) / focal, 1};
  }
};

/// From a table, with z up, to a camera that looks down on it at a slant from half a metre.
inline Eigen::Isometry3d overhead(double slant = 0.45) {
  return Eigen::Translation3d(0, 0, 0.5) * Eigen::Isometry3d(Eigen::AngleAxisd(M_PI - slant, Eigen::Vector3d::UnitX()));
}

/// So many millimetres from the table's middle.
inline Eigen::Isometry3d at(const Eigen::Vector3d& place, const Eigen::Matrix3d& turn = Eigen::Matrix3d::Identity()) {
  return overhead() * Eigen::Translation3d(place / 1000) * Eigen::Isometry3d(turn);
}

inline Eigen::Matrix3d turned(double angle, const Eigen::Vector3d& axis = Eigen::Vector3d::UnitZ()) {
  return Eigen::AngleAxisd(angle, axis.normalized()).toRotationMatrix();
}

inline Geometry placed(const Geometry& model, const Eigen::Isometry3d& pose) {
  return transformed(model, pose * Eigen::Scaling(1e-3));
}

inline Geometry table() {
  return placed(samples::box({600, 500, 2}), at({0, 0, -1}));
}

/// A shape around its middle, with a box of this diagonal.
inline Geometry sized(const Geometry& shape, double diagonal) {
  const Eigen::AlignedBox3d box = shape.bounds();
  return transformed(shape, Eigen::Scaling(diagonal / box.diagonal().norm()) * Eigen::Translation3d(-box.center()));
}

/// A bracket, a stone or a figure, by turns.
inline Geometry part(std::size_t number) {
  return sized(number % 3 == 0   ? samples::bracket(number)
               : number % 3 == 1 ? samples::stone(number, 24)
                                 : samples::figure(number),
               80);
}

inline Catalogue partsUpTo(std::size_t count) {
  Catalogue catalogue;
  for (std::size_t i = 0; i < count; ++i) catalogue.add("part" + std::to_string(i), part(i));
  return catalogue;
}

/// How far apart two poses put a model, in millimetres at the most.
inline double poseError(const Geometry& model, const Eigen::Isometry3d& found, const Eigen::Isometry3d& truth) {
  return 1000 * gapOn(model.points, found * Eigen::Scaling(1e-3), truth * Eigen::Scaling(1e-3));
}

/// Throws if it has no pose.
inline const ScanPose& fitOf(const Candidate& candidate) {
  if (!candidate.pose) throw Error(candidate.model + " has no pose");
  return *candidate.pose;
}

}  // namespace pcl_copydetect::cell
