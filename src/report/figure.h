#pragma once

#include "align/render.h"
#include "shape/shape.h"

namespace pcl_copydetect::reports {

/// Red, green and blue, from 0 to 255.
using Colour = Eigen::Array3f;

/// The colour of each place on a surface, in its shape's frame. Any thread may call it.
using ColourField = std::function<Colour(const Eigen::Vector3f&)>;

/// For surface of which nothing is said.
inline const Colour kPlain(205, 207, 212);

/// A shape as it is drawn, in its own frame.
struct Figure {
  /// For a cloud, a small disc for each point.
  Mesh mesh;
  bool of_points = false;
  /// Few enough triangles to be tried from many sides. Empty if `mesh` has that few.
  Mesh rough;

  const Mesh& roughly() const { return rough.triangles.empty() ? mesh : rough; }
};

Figure figureOf(const Shape& shape);

/// The figure without the loose pieces that `pose` puts wholly outside the box, and that could hide what is in it.
Figure piecesTouching(const Figure& figure, const Pose& pose, const Eigen::AlignedBox3f& box);

/// The direction in the shape's frame that is up in a file of this name.
Eigen::Vector3f upOf(const Shape& shape, const std::string& file);

}  // namespace pcl_copydetect::reports
