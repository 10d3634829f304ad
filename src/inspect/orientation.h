#pragma once

#include "shape/mesh.h"

namespace pcl_copydetect {

/// A mesh whose triangles are wound anticlockwise as seen from outside.
struct OrientedMesh : Mesh {
  /// By triangle: it belongs to an open sheet, of which a sensor may see either side.
  std::vector<bool> two_sided;
};

/// The outside is the side that can be seen, however the triangles were wound. Doubled triangles are kept once.
OrientedMesh orientedOutward(Mesh mesh);

/// Twice the triangle's area, along its normal.
inline Eigen::Vector3f areaVectorOf(const Points& vertices, const Triangle& triangle) {
  return (vertices[triangle[1]] - vertices[triangle[0]]).cross(vertices[triangle[2]] - vertices[triangle[0]]);
}

inline Triangle reversed(const Triangle& triangle) {
  return {triangle[0], triangle[2], triangle[1]};
}

}  // namespace pcl_copydetect
