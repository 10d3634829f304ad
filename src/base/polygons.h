#pragma once

#include <pcl_copydetect/geometry.h>

#include <cstdint>
#include <vector>

namespace pcl_copydetect {

/// Collects a file's faces, and cuts those with more than three corners once the vertices are known.
class Polygons {
 public:
  void addCorner(std::int64_t index) {
    corners_.push_back(index < 0 || index > UINT32_MAX ? UINT32_MAX : static_cast<std::uint32_t>(index));
  }
  void endFace();
  /// Adds to the triangles that the geometry has.
  void moveInto(Geometry& geometry);

 private:
  std::vector<Triangle> triangles_;
  std::vector<std::uint32_t> corners_;  ///< of the larger faces, and then of the open one
  std::vector<std::size_t> ends_{0};
};

}  // namespace pcl_copydetect
