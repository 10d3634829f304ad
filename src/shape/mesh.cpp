#include "shape/mesh.h"

#include <meshoptimizer.h>

namespace pcl_copydetect {

Mesh compacted(const Points& vertices, std::vector<Triangle> triangles) {
  Mesh mesh;
  std::vector<std::uint32_t> places(vertices.size(), UINT32_MAX);
  for (Triangle& triangle : triangles) {
    for (std::uint32_t& corner : triangle) {
      if (places[corner] == UINT32_MAX) {
        places[corner] = mesh.vertices.size();
        mesh.vertices.push_back(vertices[corner]);
      }
      corner = places[corner];
    }
  }
  mesh.triangles = std::move(triangles);
  return mesh;
}

std::vector<Triangle> simplified(const Points& vertices, const std::vector<Triangle>& triangles, std::size_t count,
                                 float error) {
  if (triangles.size() <= count) return triangles;
  std::vector<Triangle> fewer(triangles.size());
  const std::size_t corners =
      meshopt_simplify(fewer[0].data(), triangles[0].data(), 3 * triangles.size(), vertices[0].data(), vertices.size(),
                       sizeof vertices[0], 3 * count, error, 0);
  fewer.resize(corners / 3);
  return fewer.empty() ? triangles : fewer;
}

std::vector<Triangle> clustered(const Points& vertices, const std::vector<Triangle>& triangles, std::size_t count) {
  std::vector<Triangle> fewer(triangles.size());
  fewer.resize(meshopt_simplifySloppy(fewer[0].data(), triangles[0].data(), 3 * triangles.size(), vertices[0].data(),
                                      vertices.size(), sizeof vertices[0], 3 * count, 1, nullptr) /
               3);
  return fewer;
}

}  // namespace pcl_copydetect
