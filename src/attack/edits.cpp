#include "attack/edits.h"

#include <numeric>
#include <utility>

#include "attack/slicing.h"
#include "read/module.h"
#include "shape/frame.h"
#include "shape/mesh.h"
#include "shape/smoothing.h"

namespace pcl_copydetect::edits {
namespace {

Eigen::Vector3d meanOf(const std::vector<Eigen::Vector3d>& points) {
  return std::accumulate(points.begin(), points.end(), Eigen::Vector3d::Zero().eval()) /
         static_cast<double>(points.size());
}

Geometry subdivided(Geometry mesh, bool by_loop) {
  loadFromModule<decltype(pclCopydetectSubdivide)>("subdivide", "pclCopydetectSubdivide",
                                                   "the subdivision module is missing")(mesh, by_loop);
  return mesh;
}

}  // namespace

Geometry crop(Geometry geometry, double strength, Random& random) {
  const Plane plane = planeThrough(geometry, 1 - strength / 100, random);
  return below(std::move(geometry), plane);
}

Geometry noise(Geometry geometry, double strength, Random& random) {
  const Eigen::Vector3d centre = meanOf(geometry.points);
  double radius = 0;
  for (const Eigen::Vector3d& point : geometry.points)
    radius += (point - centre).norm() / static_cast<double>(geometry.points.size());
  for (Eigen::Vector3d& point : geometry.points) point += strength / 100 * radius * random.uniformVector(-1, 1);
  return geometry;
}

Geometry quantise(Geometry geometry, double strength, Random& /*random*/) {
  const Eigen::AlignedBox3d box = geometry.bounds();
  const Eigen::Array3d step = box.sizes().array().max(1e-200) / (std::exp2(strength) - 1);
  for (Eigen::Vector3d& point : geometry.points)
    point = box.min().array() + step * ((point - box.min()).array() / step).round();
  return geometry;
}

Geometry smooth(Geometry geometry, double strength, Random& /*random*/) {
  pcl_copydetect::smooth(geometry, static_cast<std::size_t>(strength), 0.1);
  return geometry;
}

Geometry simplify(Geometry geometry, double strength, Random& /*random*/) {
  const auto count = static_cast<std::size_t>((1 - strength / 100) * static_cast<double>(geometry.triangles.size()));
  geometry.triangles =
      simplified(frameOf(geometry).inward(geometry.points), geometry.triangles, std::max<std::size_t>(4, count), 1);
  return geometry;
}

Geometry reorder(Geometry geometry, double /*strength*/, Random& random) {
  random.shuffle(geometry.triangles);
  if (!geometry.isMesh()) random.shuffle(geometry.points);  // a mesh's are renumbered in its triangles' order
  return geometry;
}

Geometry similarity(Geometry geometry, double /*strength*/, Random& random) {
  const Eigen::Vector3d centre = meanOf(geometry.points),
                        shift = geometry.bounds().diagonal().norm() * random.uniformVector(-1, 1);
  const Eigen::Matrix3d turn = random.rotation();
  const Eigen::Affine3d linear(std::pow(10, random.uniform(-1, 1)) * turn);
  return transformed(std::move(geometry), linear * Eigen::Translation3d(shift - centre));
}

Geometry mirror(Geometry geometry, double /*strength*/, Random& /*random*/) {
  const Eigen::Translation3d back(2 * geometry.bounds().center().x(), 0, 0);
  return transformed(std::move(geometry), back * Eigen::Scaling(-1.0, 1.0, 1.0));
}

Geometry midpoint(Geometry geometry, double /*strength*/, Random& /*random*/) {
  auto& points = geometry.points;
  for (const auto& [a, b, c] : std::exchange(geometry.triangles, {})) {
    const auto ab = static_cast<std::uint32_t>(points.size()), bc = ab + 1, ca = ab + 2;
    points.insert(points.end(),
                  {(points[a] + points[b]) / 2, (points[b] + points[c]) / 2, (points[c] + points[a]) / 2});
    geometry.triangles.insert(geometry.triangles.end(), {{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}});
  }
  return geometry;
}

Geometry loop(Geometry geometry, double /*strength*/, Random& /*random*/) {
  return subdivided(std::move(geometry), true);
}

Geometry sqrt3(Geometry geometry, double /*strength*/, Random& /*random*/) {
  return subdivided(std::move(geometry), false);
}

}  // namespace pcl_copydetect::edits
