#include "inspect/orientation.h"

#include "align/render.h"
#include "base/parallel.h"
#include "inspect/incidence.h"

namespace pcl_copydetect {
namespace {

std::vector<Triangle> withoutDoubles(const Mesh& mesh) {
  const Incidence incidence(mesh);
  std::vector<Triangle> single;
  for (std::uint32_t i = 0; i < mesh.triangles.size(); ++i) {
    const Triangle& triangle = mesh.triangles[i];
    bool is_first = true;
    incidence.forEachWith(mesh, triangle[0], triangle[1], [&](std::uint32_t other) {
      is_first = is_first && (other >= i || Incidence::cornerOf(mesh.triangles[other], triangle[2]) == 3);
    });
    if (is_first) single.push_back(triangle);
  }
  return single;
}

/// Triangles that hang together by edges which only two of them share.
struct Shells {
  /// Also winds each shell's triangles alike.
  explicit Shells(Mesh& mesh) : of_triangle(mesh.triangles.size(), UINT32_MAX) {
    const Incidence incidence(mesh);
    std::vector<std::uint32_t> open, beside;
    for (std::uint32_t start = 0; start < of_triangle.size(); ++start) {
      if (of_triangle[start] != UINT32_MAX) continue;
      of_triangle[start] = as_given.size();
      as_given.push_back(1);
      for (open = {start}; !open.empty();) {
        const std::uint32_t own = open.back();
        open.pop_back();
        for (std::size_t k = 0; k < 3; ++k) {
          const std::uint32_t from = mesh.triangles[own][k], to = mesh.triangles[own][(k + 1) % 3];
          beside.clear();
          incidence.forEachWith(mesh, from, to, [&](std::uint32_t other) {
            if (other != own) beside.push_back(other);
          });
          if (beside.size() != 1 || of_triangle[beside[0]] != UINT32_MAX) continue;
          Triangle& next = mesh.triangles[beside[0]];
          const bool clashes = next[(Incidence::cornerOf(next, from) + 1) % 3] == to;
          if (clashes) next = reversed(next);
          as_given.back() += clashes ? -1 : 1;
          of_triangle[beside[0]] = of_triangle[start];
          open.push_back(beside[0]);
        }
      }
    }
  }

  std::vector<std::uint32_t> of_triangle;
  /// By shell: the triangles that kept their winding, less those that did not.
  std::vector<std::int64_t> as_given;
};

/// The pixels in which a shell shows each of its sides, over views from all around.
struct Sides {
  std::int64_t front = 0, back = 0;
};

std::vector<Sides> sidesSeen(const Mesh& mesh, const Shells& shells) {
  constexpr std::size_t kDirections = 32;
  constexpr float kPixelsAcross = 192;
  float reach = 0;
  for (const Eigen::Vector3f& vertex : mesh.vertices) reach = std::max(reach, vertex.norm());
  const Eigen::Vector2f corner = Eigen::Vector2f::Constant(reach);
  const Camera camera = Camera::around({-corner, corner}, 2 * reach / kPixelsAcross, 0);
  std::vector<DepthImage> images(kDirections);
  parallelFor(kDirections, [&](std::size_t i) {
    images[i] = render(mesh, Pose(lookingAlong(evenDirection(i, kDirections))), camera);
  });
  std::vector<Sides> sides(shells.as_given.size());
  for (std::size_t i = 0; i < kDirections; ++i) {
    const Eigen::Vector3f ray = evenDirection(i, kDirections);
    for (const std::uint32_t triangle : images[i].triangles) {
      if (triangle == DepthImage::kEmpty) continue;
      Sides& own = sides[shells.of_triangle[triangle]];
      ++(areaVectorOf(mesh.vertices, mesh.triangles[triangle]).dot(ray) < 0 ? own.front : own.back);
    }
  }
  return sides;
}

}  // namespace

OrientedMesh orientedOutward(Mesh mesh) {
  mesh.triangles = withoutDoubles(mesh);
  const Shells shells(mesh);
  const std::vector<Sides> sides = sidesSeen(mesh, shells);
  // A shell that is never seen, such as a cavity's, is taken to be wound as the file's others are.
  std::int64_t file_is_outward = 0;
  for (std::size_t i = 0; i < sides.size(); ++i)
    file_is_outward += (sides[i].front - sides[i].back) * (shells.as_given[i] < 0 ? -1 : 1);
  std::vector<bool> two_sided(mesh.triangles.size());
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    const std::uint32_t shell = shells.of_triangle[i];
    const auto [front, back] = sides[shell];
    if (front != back ? front < back : (shells.as_given[shell] < 0) != (file_is_outward < 0))
      mesh.triangles[i] = reversed(mesh.triangles[i]);
    // Cracks show a little of a solid's inside.
    two_sided[i] = 10 * std::min(front, back) > front + back;
  }
  return {std::move(mesh), std::move(two_sided)};
}

}  // namespace pcl_copydetect
