#pragma once

#include "scan/viewpoint.h"
#include "shape/frame.h"

namespace pcl_copydetect {

/// A depth frame of one object, made ready for matching.
struct Scan {
  /// `surroundings` is the rest of the frame, if there is any. Throws Error if too little is left to be a surface.
  Scan(const Geometry& cleaned_object, const std::vector<Eigen::Vector3d>& surroundings);

  Frame frame;
  /// In that frame, without stray points and without what a loose mask took from the background.
  Points points;
  /// Those that were left out.
  Points doubtful;
  /// The sensor's; or, if its place is unknown, the likeliest few.
  std::vector<Viewpoint> viewpoints;
  /// No one place sees all of it.
  bool fused = false;
  /// A search of its frame has left it over, so it is not worth a long one of its own.
  bool leftover = false;
};

/// Files give the origin as the sensor's place whether they know it or not. It is believed if the scan lies in front
/// of it, along `ahead`, as in a camera's frame, or if it is not the origin.
inline bool mayBeSensor(const Eigen::Vector3d& place, const Eigen::Vector3d& ahead) {
  return !place.isZero(0) || std::abs(ahead.z()) >= 0.7 * ahead.norm();
}

/// The sensor's place in the frame, if it is believed.
std::optional<Eigen::Vector4f> statedSensor(const Geometry& object, const Frame& frame);

/// The typical distance between neighbouring points.
float spacingOf(const Points& points);

}  // namespace pcl_copydetect
