#include "samples/shapes.h"

#include "base/polygons.h"
#include "base/random.h"

namespace pcl_copydetect::samples {
namespace {

Eigen::Vector2d onCircle(double turns) {
  const double angle = 2 * M_PI * (turns - std::floor(turns));  // so that a full turn closes exactly
  return {std::cos(angle), std::sin(angle)};
}

Eigen::Vector3d onSphere(double down, double around) {
  const Eigen::Vector2d ring = (down > 0 && down < 1 ? std::sin(M_PI * down) : 0) * onCircle(around);
  return {ring.x(), ring.y(), std::cos(M_PI * down)};
}

}  // namespace

Geometry sheet(int rows, int columns, const std::function<Eigen::Vector3d(double, double)>& place) {
  Geometry mesh;
  const auto width = static_cast<std::uint32_t>(columns + 1);
  for (int row = 0; row <= rows; ++row) {
    for (int column = 0; column <= columns; ++column) {
      const auto at = static_cast<std::uint32_t>(mesh.points.size());
      mesh.points.push_back(place(1.0 * row / rows, 1.0 * column / columns));
      if (row == rows || column == columns) continue;
      mesh.triangles.push_back({at, at + width, at + width + 1});
      mesh.triangles.push_back({at, at + width + 1, at + 1});
    }
  }
  return cleaned(mesh);
}

Geometry prism(const std::vector<Eigen::Vector2d>& outline, double height) {
  Geometry mesh;
  Polygons faces;
  const auto count = static_cast<int>(outline.size());
  for (const Eigen::Vector2d& corner : outline) {
    for (const double z : {-height / 2, height / 2}) mesh.points.emplace_back(corner.x(), corner.y(), z);
  }
  for (int i = 0; i < count; ++i) {
    const int next = (i + 1) % count;
    for (const int corner : {2 * i, 2 * next, 2 * next + 1, 2 * i + 1}) faces.addCorner(corner);
    faces.endFace();
  }
  for (const bool top : {false, true}) {
    for (int i = 0; i < count; ++i) faces.addCorner(top ? 2 * i + 1 : 2 * (count - 1 - i));
    faces.endFace();
  }
  faces.moveInto(mesh);
  return cleaned(mesh);
}

Geometry box(const Eigen::Vector3d& sides) {
  const double x = sides.x() / 2, y = sides.y() / 2;
  return prism({{-x, -y}, {x, -y}, {x, y}, {-x, y}}, sides.z());
}

Geometry ball(int rows) {
  return sheet(rows, 2 * rows, onSphere);
}

Geometry tube(double radius, double length, int sides) {
  std::vector<Eigen::Vector2d> outline(sides);
  for (int i = 0; i < sides; ++i) outline[i] = radius * onCircle(1.0 * i / sides);
  return prism(outline, length);
}

Geometry stone(std::uint64_t seed, int rows) {
  struct Lump {
    Eigen::Vector3d towards;
    double height, sharpness;
  };
  Random random(seed);
  std::vector<Lump> lumps(24);
  for (Lump& lump : lumps) lump = {random.direction(), random.uniform(-0.3, 0.5), random.uniform(5, 40)};
  const Eigen::Vector3d sides = random.uniformVector(0.6, 1.4);
  return sheet(rows, 2 * rows, [&](double down, double around) -> Eigen::Vector3d {
    const Eigen::Vector3d ray = onSphere(down, around);
    double swell = 0;
    for (const Lump& lump : lumps) swell += lump.height * std::exp(lump.sharpness * (ray.dot(lump.towards) - 1));
    return std::exp(swell) * ray.cwiseProduct(sides);
  });
}

Geometry knot(std::uint64_t seed, int rows) {
  Random random(seed);
  const Eigen::Vector3d sway = 0.5 * random.direction(), phases = random.uniformVector(0, 1);
  const auto core = [&](double t) -> Eigen::Vector3d {
    const Eigen::Vector2d across = (2 + onCircle(3 * t).x()) * onCircle(2 * t);
    return Eigen::Vector3d(across.x(), across.y(), 1.2 * onCircle(3 * t).y()) + sway * onCircle(t + phases[0]).x();
  };
  return sheet(rows, rows / 8, [&](double along, double around) -> Eigen::Vector3d {
    const double t = along - std::floor(along);
    const Eigen::Vector3d ahead = (core(t + 1e-4) - core(t)).normalized();
    const Eigen::Vector3d side = ahead.cross(Eigen::Vector3d::UnitZ()).normalized();
    const double thickness = 0.45 + 0.14 * onCircle(2 * t + phases[1]).x() + 0.06 * onCircle(13 * t + phases[2]).x();
    const Eigen::Vector2d ring = thickness * onCircle(around);
    return core(t) + ring.y() * side + ring.x() * side.cross(ahead) * -1;
  });
}

Geometry figure(std::uint64_t seed, bool symmetric) {
  Random random(seed);
  const bool built = random.below(2) == 0;  // square-set like furniture, or grown like an animal
  Geometry whole;
  for (std::size_t part = 0, parts = 4 + random.below(8); part < parts; ++part) {
    const std::size_t kind = random.below(4);
    const Geometry unit = kind == 0 ? tube(1, 2, 20) : built && kind < 3 ? box({2, 2, 2}) : stone(seed * 99 + part, 12);
    const Eigen::Vector3d sides = random.uniformVector(part == 0 ? -1.2 : -2.8, part == 0 ? 0.2 : -0.1).array().exp();
    const Eigen::AngleAxisd quarter(M_PI / 2, Eigen::Vector3d::Unit(static_cast<Eigen::Index>(random.below(3))));
    Eigen::Affine3d pose((built ? quarter.toRotationMatrix() : random.rotation()) * sides.asDiagonal());
    if (part > 0) pose.translation() = whole.points[random.below(whole.points.size())];
    append(whole, transformed(unit, pose * Eigen::Translation3d(0, 0, 0.8)));
  }
  if (symmetric) append(whole, transformed(whole, Eigen::Affine3d(Eigen::Scaling(-1.0, 1.0, 1.0))));
  return cleaned(whole);
}

Geometry bracket(std::uint64_t seed) {
  Random random(seed);
  const double length = random.uniform(55, 65), width = random.uniform(28, 34), thickness = 4;
  std::vector<Eigen::Vector2d> outline{{0, 0}};
  for (int notch = 0; notch < 3; ++notch) {
    const double from = length * (notch + random.uniform(0.1, 0.4)) / 3, to = from + random.uniform(4, 9);
    const double depth = random.uniform(3, 10), slant = random.uniform(0, 1.8);
    outline.insert(outline.end(), {{from, 0}, {from + slant, depth}, {to - slant, depth}, {to, 0}});
  }
  const double chamfer = random.uniform(3, 12);
  outline.insert(outline.end(), {{length, 0}, {length, width - chamfer}, {length - chamfer, width}, {0, width}});
  Geometry whole = prism(outline, thickness);
  for (int i = 0; i < 6; ++i) {
    const double height = random.uniform(4, 16);
    const Eigen::Vector3d sides = random.uniformVector(3, 11);
    const Geometry feature = i % 2 == 0 ? tube(sides.x() / 2, height, 24) : box({sides.x(), sides.y(), height});
    const Eigen::Vector3d place{length * (i + random.uniform(0.7, 1.3)) / 8, random.uniform(15, width - 6), height / 2};
    append(whole, transformed(feature, Eigen::Affine3d(Eigen::Translation3d(place))));
  }
  return cleaned(whole);
}

Geometry posed(const Geometry& geometry, double angle) {
  return mapped(geometry, [&](const Eigen::Vector3d& p) -> Eigen::Vector3d {
    const Eigen::Vector3d joint(p.x() > 0 ? 0.6 : -0.6, 0, 0);
    const double share = std::clamp((std::abs(p.x()) - 0.35) / 0.5, 0.0, 1.0);
    return joint +
           Eigen::AngleAxisd(angle * share * share * (3 - 2 * share), Eigen::Vector3d::Unit(p.x() > 0 ? 2 : 1)) *
               (p - joint);
  });
}

Geometry creature(std::uint64_t seed, double relief) {
  Random random(seed);
  std::vector<std::pair<Eigen::Vector3d, double>> lumps(160);
  for (auto& [place, height] : lumps)
    std::tie(place, height) = std::tuple{random.direction(), random.uniform(-relief, relief)};
  const Eigen::Vector3d sides(1.6, 0.45, 0.35);
  return mapped(ball(60), [&](const Eigen::Vector3d& pole_on_z) -> Eigen::Vector3d {
    const Eigen::Vector3d ray(pole_on_z.z(), pole_on_z.x(), pole_on_z.y());
    double swell = 1;
    for (const auto& [place, height] : lumps)
      swell += height * std::exp(-40 * (ray - place).cwiseProduct(sides).squaredNorm());
    return ray.cwiseProduct(sides).cwiseProduct(Eigen::Vector3d(1, swell, swell));
  });
}

}  // namespace pcl_copydetect::samples
