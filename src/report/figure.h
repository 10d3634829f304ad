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
  const Shape* shape = nullptr;
  /// For a cloud, a small disc for each point.
  Mesh mesh;

  /// Few enough triangles to be tried from many sides. Empty if `mesh` has that few.
  Mesh rough;

  bool isOfPoints() const { return !shape->isMesh(); }
  const Mesh& roughly() const { return rough.triangles.empty() ? mesh : rough; }
};

/// The shape must outlive it.
Figure figureOf(const Shape& shape);

/// The figure with only those loose pieces that hold a fair share of the places, or that `pose` puts wholly in the box.
Figure piecesHolding(const Figure& figure, const Points& places, const Pose& pose, const Eigen::AlignedBox3f& box);

/// The direction in the shape's frame that is up in a file of this name.
Eigen::Vector3f upOf(const Shape& shape, const std::string& file);

}  // namespace pcl_copydetect::reports
