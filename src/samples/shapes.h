#pragma once

#include <pcl_copydetect/geometry.h>

#include <functional>

// Generated meshes for attacks, the demo, the tests and the benchmarks.
namespace pcl_copydetect::samples {

/// A grid over the unit square, carried into space. Seams and poles are welded.
Geometry sheet(int rows, int columns, const std::function<Eigen::Vector3d(double, double)>& place);

Geometry box(const Eigen::Vector3d& sides);
Geometry ball(int rows = 24);
/// A closed cylinder along z.
Geometry tube(double radius, double length, int sides = 48);
/// An outline, given anticlockwise, extruded along z.
Geometry prism(const std::vector<Eigen::Vector2d>& outline, double height);

/// A lumpy stone without symmetry, of about 4 rows^2 triangles.
Geometry stone(std::uint64_t seed, int rows = 40);
/// A knotted rope of varying thickness.
Geometry knot(std::uint64_t seed, int rows = 240);
/// Limbs, plates and blocks that grow out of each other; `symmetric` adds their mirror image in x = 0.
Geometry figure(std::uint64_t seed, bool symmetric = false);
/// A notched plate with bosses and ribs. All are of about one size and make, so any two look alike.
Geometry bracket(std::uint64_t seed);
/// A long body with many lumps and dents. All seeds give the same build on the same grid, as a template mesh does.
Geometry creature(std::uint64_t seed, double relief = 0.3);

template <typename Move>
Geometry mapped(Geometry geometry, const Move& move) {
  for (Eigen::Vector3d& point : geometry.points) point = move(point);
  return geometry;
}

/// A creature with each end turned about a joint of its own, as limbs are.
Geometry posed(const Geometry& geometry, double angle);

}  // namespace pcl_copydetect::samples
