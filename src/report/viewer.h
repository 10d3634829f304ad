#pragma once

#include "report/html.h"
#include "report/shading.h"

// The only part of a report that holds geometry.
namespace pcl_copydetect::reports {

/// About the most triangles or points that one shape is embedded with.
constexpr std::size_t kMostEmbedded = 90'000;

struct ViewedShape {
  const Shape& shape;
  ColourField colours;
  /// How it is first seen.
  View view;
  std::string caption;
};

/// The model and the query, each of about `budget` triangles or points, to be turned in 3D.
Html viewerOf(const std::array<ViewedShape, 2>& shapes, std::size_t budget);

/// What a page with viewers must end with.
Html viewerScripts();

}  // namespace pcl_copydetect::reports
