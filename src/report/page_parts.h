#pragma once

#include <pcl_copydetect/json.h>
#include "report/display.h"

// What all report pages are made of.
namespace pcl_copydetect {

/// About the most triangles or points that one shape is drawn with.
constexpr std::size_t kMostDrawn = 90'000;

std::string base64(std::string_view bytes);

/// JSON that the page's script finds by its id.
std::string dataElement(const std::string& id, const Json& data);

/// As the viewer takes it: places in `radius`, and distances in `far`.
Json asJson(const Display& display, float radius, float far);

Json factsOf(const std::string& name, const Geometry& geometry);

/// The direction in the shape's frame that is up in a file of this name.
Eigen::Vector3f upOf(const Shape& shape, const std::string& file);

struct Stage {
  /// From the model's frame to the viewer's.
  Pose pose;
  /// Of the ball around the origin that holds all.
  float radius = 0;
};

/// Lays the query's display, the second, on the model's by `pose`, and moves both to where the viewer best shows the
/// model's distances under `near`.
Stage staged(std::array<Display, 2>& displays, const Pose& pose, const Eigen::Vector3f& up, float near);

/// The whole page. `shapes` are data elements, and `script` fills the page from them and from `report`.
std::string pageOf(const Json& report, const std::vector<std::string>& shapes, std::string_view script);

}  // namespace pcl_copydetect
