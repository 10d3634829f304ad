#pragma once

#include <numeric>

#include "shape/mesh.h"

namespace pcl_copydetect {

/// The triangles around each vertex of a mesh.
class Incidence {
 public:
  Incidence() = default;
  explicit Incidence(const Mesh& mesh) : starts_(mesh.vertices.size() + 1), around_(3 * mesh.triangles.size()) {
    for (const Triangle& triangle : mesh.triangles) {
      for (const std::uint32_t corner : triangle) ++starts_[corner];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::uint32_t i = mesh.triangles.size(); i-- > 0;) {
      for (const std::uint32_t corner : mesh.triangles[i]) around_[--starts_[corner]] = i;
    }
  }

  /// Calls visit(index), in order, for each triangle that has both corners. They may be the same one.
  template <typename Visit>
  void forEachWith(const Mesh& mesh, std::uint32_t a, std::uint32_t b, const Visit& visit) const {
    // The hub of a fan may have thousands.
    if (starts_[a + 1] - starts_[a] > starts_[b + 1] - starts_[b]) std::swap(a, b);
    for (std::uint32_t i = starts_[a]; i < starts_[a + 1]; ++i) {
      if (cornerOf(mesh.triangles[around_[i]], b) < 3) visit(around_[i]);
    }
  }

  /// Where a vertex stands in a triangle, or 3.
  static std::size_t cornerOf(const Triangle& triangle, std::uint32_t vertex) {
    return std::find(triangle.begin(), triangle.end(), vertex) - triangle.begin();
  }

 private:
  std::vector<std::uint32_t> starts_, around_;
};

}  // namespace pcl_copydetect
