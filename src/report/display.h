#pragma once

#include "align/render.h"
#include "shape/shape.h"

namespace pcl_copydetect {

/// A shape as the report draws it, with each vertex's distance to the other shape.
struct Display {
  Mesh mesh;
  std::vector<float> distances;
  /// Red, green and blue for each vertex, if it is not to be coloured by its distance.
  std::vector<std::uint8_t> colours;
  bool simplified = false;
};

/// About `budget` triangles or points, in the shape's own frame. Large triangles are cut where the distance varies
/// across them, so that colours at the vertices tell the truth. Each of `across` leads to the other's frame, in whose
/// units the distances are, up to `far`.
Display displayOf(const Shape& shape, const Shape& other, const std::vector<Pose>& across, float far,
                  std::size_t budget);

using SurfaceField = std::function<float(const Eigen::Vector3f&)>;

/// The same with any other value on the shape's surface in place of the distances. `far` is the size of its range.
Display displayOf(const Shape& shape, const SurfaceField& field, float far, std::size_t budget);

/// The turn that shows most of the surface within `near` of the other shape, with `up` along y and z towards the eye.
Eigen::Matrix3f bestTurn(const Display& display, const Eigen::Vector3f& up, float near);

}  // namespace pcl_copydetect
