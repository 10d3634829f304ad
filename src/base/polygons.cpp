#include "base/polygons.h"

#include <algorithm>

#include "base/input_limits.h"

namespace pcl_copydetect {
namespace {

/// Ear clipping: a fan would cover the hollows of a concave face.
void triangulate(std::vector<std::uint32_t>& ring, const std::vector<Eigen::Vector3d>& points,
                 std::vector<Triangle>& triangles) {
  const auto at = [&](std::size_t i) -> const Eigen::Vector3d& { return points[ring[i % ring.size()]]; };
  Eigen::Vector3d normal = Eigen::Vector3d::Zero();
  for (std::size_t i = 1; i + 1 < ring.size(); ++i) normal += (at(i) - at(0)).cross(at(i + 1) - at(0));
  const auto turn = [&](const auto& a, const auto& b, const auto& c) { return (b - a).cross(c - a).dot(normal); };

  // Only corners that turn inward can lie inside an ear, and a convex face has none.
  std::vector<Eigen::Vector3d> inward;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    if (turn(at(i), at(i + 1), at(i + 2)) < 0) inward.push_back(at(i + 1));
  }
  const auto is_ear = [&](const auto& a, const auto& b, const auto& c) {
    return turn(a, b, c) > 0 && std::none_of(inward.begin(), inward.end(), [&](const Eigen::Vector3d& p) {
             return p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
           });
  };
  // A ring that crosses itself may have no ears; what is left of it becomes a fan.
  for (std::size_t i = 0, tries = 8 * ring.size(); !inward.empty() && ring.size() > 3 && tries > 0; --tries) {
    const std::size_t tip = (i + 1) % ring.size();
    if (is_ear(at(i), at(tip), at(tip + 1))) {
      triangles.push_back({ring[i], ring[tip], ring[(tip + 1) % ring.size()]});
      inward.erase(std::remove(inward.begin(), inward.end(), at(tip)), inward.end());
      ring.erase(ring.begin() + static_cast<std::ptrdiff_t>(tip));
    }
    i = tip % ring.size();
  }
  for (std::size_t i = 1; i + 1 < ring.size(); ++i) triangles.push_back({ring[0], ring[i], ring[i + 1]});
}

}  // namespace

void Polygons::endFace() {
  const std::size_t first = ends_.back(), count = corners_.size() - first;
  if (count < 3) throw Error("a face has fewer than three corners: the file is truncated or damaged");
  checkLimit(count, kMaxPolygonCorners, "corners in one face");
  if (count == 3) {
    triangles_.push_back({corners_[first], corners_[first + 1], corners_[first + 2]});
    corners_.resize(first);
  } else {
    ends_.push_back(corners_.size());
  }
}

void Polygons::moveInto(Geometry& geometry) {
  std::vector<std::uint32_t> ring;
  for (std::size_t face = 1; face < ends_.size(); ++face) {
    ring.assign(corners_.data() + ends_[face - 1], corners_.data() + ends_[face]);
    const std::uint32_t highest = *std::max_element(ring.begin(), ring.end());
    if (highest < geometry.points.size()) {
      triangulate(ring, geometry.points, triangles_);
    } else {
      triangles_.push_back({highest, highest, highest});  // cleaned() reports it
    }
  }
  if (!geometry.triangles.empty()) {
    geometry.triangles.insert(geometry.triangles.end(), triangles_.begin(), triangles_.end());
  } else {
    geometry.triangles = std::move(triangles_);
  }
  *this = {};
}

}  // namespace pcl_copydetect
