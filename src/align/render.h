#pragma once

#include <pcl_copydetect/geometry.h>

#include "align/pose.h"
#include "shape/mesh.h"
#include "shape/sampling.h"

namespace pcl_copydetect {

/// It looks along z from (0, 0, -1 / nearness), at a window in the plane z = 0. A nearness of 0 gives parallel rays.
struct Camera {
  Eigen::Vector2f corner;
  float pixel;
  int width, height;
  float nearness = 0;

  /// Column and row, with pixel centres at whole numbers, and a depth in which planes stay flat.
  Eigen::Vector3f project(const Eigen::Vector3f& point) const {
    const float shrink = 1 / std::max(0.02F, 1 + nearness * point.z()), per_pixel = 1 / pixel;
    return {(shrink * point.x() - corner.x()) * per_pixel, (shrink * point.y() - corner.y()) * per_pixel,
            shrink * point.z()};
  }
  /// The side of a pixel at that z.
  float widthAt(float z) const { return pixel * std::max(0.02F, 1 + nearness * z); }
  Eigen::Vector3f unproject(int column, int row, float depth) const {
    return Eigen::Vector3f(corner.x() + pixel * static_cast<float>(column),
                           corner.y() + pixel * static_cast<float>(row), depth) /
           std::max(0.02F, 1 - nearness * depth);
  }
  Eigen::Vector3f rayTo(const Eigen::Vector3f& point) const {
    return (nearness * point + Eigen::Vector3f::UnitZ()).normalized();
  }

  std::size_t size() const { return static_cast<std::size_t>(width) * height; }
  /// The pixel that a projected point falls into, or size() if it is outside.
  std::size_t pixelOf(const Eigen::Vector3f& projected) const {
    const float x = projected.x() + 0.5F, y = projected.y() + 0.5F;
    if (!(x >= 0 && y >= 0 && x < static_cast<float>(width) && y < static_cast<float>(height))) return size();
    return static_cast<int>(y) * width + static_cast<int>(x);
  }

  /// The same camera with only the pixels from `low` up to `high`, which may lie outside.
  Camera window(const Eigen::Array2i& low, const Eigen::Array2i& high) const {
    return {corner + pixel * low.cast<float>().matrix(), pixel, high.x() - low.x(), high.y() - low.y(), nearness};
  }

  /// A camera whose window holds the box.
  static Camera around(const Eigen::AlignedBox2f& box, float pixel, float nearness);
};

/// The nearest triangle in each pixel, and its depth.
struct DepthImage {
  static constexpr std::uint32_t kEmpty = UINT32_MAX;
  std::vector<float> depths;
  std::vector<std::uint32_t> triangles;
};

/// About the longest distance across a mesh whose longest axes are x and y.
float diameterOf(const Mesh& mesh);

/// The columns and rows that a mesh spans.
Eigen::AlignedBox2f boxOf(const Mesh& mesh, const Pose& pose, const Camera& camera);

DepthImage render(const Mesh& mesh, const Pose& pose, const Camera& camera);

struct SeenPoint : SurfacePoint {
  std::uint32_t pixel;
  /// The cosine between the normal and the ray. Depth sensors lose surfaces at under about 0.25.
  float facing;
};

/// The image as points in the camera's frame, tile by tile, so that neighbours stay together.
std::vector<SeenPoint> seenPoints(const Mesh& mesh, const Pose& pose, const Camera& camera, const DepthImage& image);

/// A normal with the sign that turns it against the ray.
inline Eigen::Vector3f facingSensor(const Eigen::Vector3f& normal, const Eigen::Vector3f& ray) {
  return normal.dot(ray) > 0 ? (-normal).eval() : normal;
}

/// The rotation that makes a camera look along `direction`.
Eigen::Matrix3f lookingAlong(const Eigen::Vector3f& direction);

/// One of `count` directions that cover the sphere evenly.
Eigen::Vector3f evenDirection(std::size_t index, std::size_t count);

}  // namespace pcl_copydetect
