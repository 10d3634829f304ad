#pragma once

#include "align/render.h"

namespace pcl_copydetect {

/// Noise is measured by how far a pixel bulges from the line through two others, so many pixels to either side: sensors
/// smooth their depths, so next neighbours share much of their noise. Its standard deviation is so many median bulges.
constexpr std::size_t kBulgeReach = 2;
constexpr float kPerMedianBulge = 1.21F;

/// From 0 if each pixel has noise of its own, towards 1 if the sensor smooths its depths and so rounds edges off. The
/// magnitudes of some bulges are given in a pixel's width: over next neighbours, and at kBulgeReach.
float smoothingBy(const std::vector<float>& near, const std::vector<float>& far);

/// Left, right, above and below.
inline std::array<std::size_t, 4> pixelsBeside(std::size_t pixel, std::size_t width) {
  return {pixel - 1, pixel + 1, pixel - width, pixel + width};
}

/// What a sensor measured in one direction.
struct RangePixel {
  bool isMeasured() const { return width > 0; }

  /// Whether one of its points lies behind the nearest surface.
  bool hides(const Eigen::Vector3f& point) const { return isMeasured() && point.z() > at.z() + 3 * (width + noise); }

  /// The mean of the pixel's points on the nearest surface.
  Eigen::Vector3f at = Eigen::Vector3f::Zero();
  /// The side of the pixel at that depth.
  float width = 0;
  /// Towards the sensor.
  Eigen::Vector3f normal = Eigen::Vector3f::Zero();
  /// How far the pixels around it scatter about their surface.
  float noise = 0;
};

/// A cloud as its sensor saw it. It tells what is in front of a place, and which space is free.
struct RangeImage {
  /// The points are in the frame of a Camera with this nearness; those that are not finite are left out. A pixel holds
  /// a few of them, and is `least_pixel` wide at least.
  RangeImage(const Points& points, float nearness, float least_pixel);

  std::size_t pixelAt(const Eigen::Vector3f& place) const { return camera.pixelOf(camera.project(place)); }
  /// The pixels beside one that is measured. The image has an empty margin, so they always exist.
  std::array<std::size_t, 4> beside(std::size_t pixel) const { return pixelsBeside(pixel, camera.width); }
  bool isAtTheEdge(std::size_t pixel) const;
  /// Whether two neighbours show one surface, with no jump in depth between them.
  static bool areJoined(const RangePixel& a, const RangePixel& b) {
    return b.isMeasured() && std::abs(a.at.z() - b.at.z()) < 3 * (a.width + a.noise);
  }

  Camera camera;
  /// Row by row. One more at the end stands for all that is outside.
  std::vector<RangePixel> pixels;
  /// See smoothingBy.
  float smoothing = 0;
  /// By pixel, once measurePlanes has run: the length of the plane that it lies on.
  std::vector<float> plane_lengths;
  /// And how far the sensor bends the largest one, in a pixel's width.
  float ripple = 0;
  /// For each point.
  std::vector<std::uint32_t> pixel_of;
};

/// The pixels that can be reached from `start` by steps for which `may_step(from, to)` holds. It marks them as visited.
/// No step may lead into the outermost ring of the picture.
template <typename MayStep>
std::vector<std::uint32_t> flooded(std::uint32_t start, int width, std::vector<bool>& visited,
                                   const MayStep& may_step) {
  std::vector<std::uint32_t> reached{start};
  visited[start] = true;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (const std::size_t next : pixelsBeside(reached[i], width)) {
      if (visited[next] || !may_step(reached[i], next)) continue;
      visited[next] = true;
      reached.push_back(next);
    }
  }
  return reached;
}

}  // namespace pcl_copydetect
