#include "judge/plainness.h"

#include <Eigen/Dense>
#include <functional>

#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

using Piece = std::vector<SurfacePoint>;

/// Two parallel planes, or two cylinders or spheres around one centre. Every primitive is made of such pairs.
struct Walls {
  /// Takes a point to the vector whose length, or for planes whose first coordinate, is constant on a wall.
  Eigen::Matrix3f across;
  Eigen::Vector3f centre;
  bool curved;
  float low = 0, high = 0;

  float heightOf(const Eigen::Vector3f& point) const {
    return curved ? (across * (point - centre)).norm() : across.row(0).dot(point);
  }
  Eigen::Vector3f normalAt(const Eigen::Vector3f& point) const {
    return curved ? (across * (point - centre)).normalized() : across.row(0).transpose();
  }
  bool faces(const SurfacePoint& point) const { return std::abs(normalAt(point.at).dot(point.normal)) > 0.85F; }
  bool holds(const Eigen::Vector3f& point, float noise) const {
    const float height = heightOf(point), sag = curved ? 0.025F * high : 0;  // the flats of a tessellated curve
    return std::min(std::abs(height - low), std::abs(height - high)) < noise + sag;
  }
};

Walls withHeights(Walls walls, const Piece& piece) {
  std::vector<float> heights;
  for (const SurfacePoint& point : piece) {
    if (walls.faces(point)) heights.push_back(walls.heightOf(point.at));
  }
  walls.low = heights.empty() ? -kFarAway : quantile(heights, 0.08);
  walls.high = heights.empty() ? -kFarAway : quantile(heights, 0.92);
  return walls;
}

Walls planesAcross(const Eigen::Vector3f& normal, const Piece& piece) {
  return withHeights({Eigen::Vector3f::UnitX() * normal.transpose(), Eigen::Vector3f::Zero(), false}, piece);
}

/// Cylinders along `axis`, or spheres if it is zero. Their centre is where the normals meet.
Walls curvesAround(const Eigen::Vector3f& axis, const Piece& piece) {
  const Eigen::Matrix3f across = Eigen::Matrix3f::Identity() - axis * axis.transpose();
  Eigen::Matrix3f sum = 1e-3F * Eigen::Matrix3f::Identity();
  Eigen::Vector3f pull = Eigen::Vector3f::Zero();
  for (const SurfacePoint& point : piece) {
    if (std::abs(axis.dot(point.normal)) > 0.3F) continue;
    const Eigen::Vector3f normal = (across * point.normal).normalized();
    const Eigen::Matrix3f off_line = across - normal * normal.transpose();
    sum += off_line;
    pull += off_line * point.at;
  }
  return withHeights({across, sum.inverse() * pull, true}, piece);
}

/// The commonest normal among those at right angles to `other`, which may be zero.
Eigen::Vector3f commonNormal(const Piece& piece, const Eigen::Vector3f& other) {
  Eigen::Vector3f best = Eigen::Vector3f::Zero();
  for (std::size_t i = 0, tried = 0; i < piece.size() && tried < 12; ++i) {
    if (std::abs(piece[i].normal.dot(other)) > 0.2F) continue;
    ++tried;
    Eigen::Vector3f sum = Eigen::Vector3f::Zero();
    for (const SurfacePoint& point : piece) {
      const float cosine = point.normal.dot(piece[i].normal);
      if (std::abs(cosine) > 0.97F) sum += cosine * point.normal;
    }
    if (sum.norm() > best.norm()) best = sum;
  }
  return best.isZero() ? (other.isZero() ? Eigen::Vector3f::UnitZ() : other.unitOrthogonal())
                       : (best - best.dot(other) * other).normalized();
}

/// The direction that the piece's curved surface runs along.
Eigen::Vector3f straightDirection(const Piece& piece) {
  Eigen::Matrix3f spread = Eigen::Matrix3f::Zero();
  for (const SurfacePoint& point : piece) spread += point.normal * point.normal.transpose();
  return principalAxes(spread).col(2);
}

float outlineOf(const Shape& shape, const Piece& piece, const Eigen::Vector3f& normal, float reach) {
  const std::size_t count = std::min<std::size_t>(256, piece.size() / 2);
  const Eigen::AngleAxisf turn(1, normal);
  std::size_t hollow = 0, lopsided = 0;
  for (std::size_t i = 0; i < count; ++i) {
    hollow += shape.touch((piece[i].at + piece[piece.size() - 1 - i].at) / 2, reach) ? 0 : 1;
    lopsided += shape.touch(turn * piece[i].at, reach) ? 0 : 1;
  }
  return shareOf(std::min(hollow, lopsided), count);
}

}  // namespace

Plainness plainnessOf(const Shape& shape, const Piece& piece, float noise) {
  if (piece.empty()) return {"plane", 0};
  const Eigen::Vector3f none = Eigen::Vector3f::Zero(), first = commonNormal(piece, none);
  const Eigen::Vector3f second = commonNormal(piece, first), straight = straightDirection(piece);
  const Walls faces = planesAcross(first, piece);
  const std::vector<std::pair<std::string_view, std::vector<Walls>>> primitives{
      {"plane", {faces}},
      {"box", {faces, planesAcross(second, piece), planesAcross(first.cross(second), piece)}},
      {"ball", {curvesAround(none, piece)}},
      {"tube", {curvesAround(first, piece), faces}},
      {"tube", {curvesAround(straight, piece), planesAcross(straight, piece)}}};

  Plainness plainest;
  for (const auto& primitive : primitives) {
    const auto off = [&](const auto& test) {
      return std::none_of(primitive.second.begin(), primitive.second.end(), test);
    };
    const auto count = std::count_if(piece.begin(), piece.end(), [&](const SurfacePoint& point) {
      // A cloud's normals are blurred at every edge.
      return off(
          [&](const Walls& walls) { return walls.holds(point.at, noise) && (!shape.isMesh() || walls.faces(point)); });
    });
    if (shareOf(count, piece.size()) >= plainest.unexplained - 0.001F) continue;
    plainest = {primitive.first, shareOf(count, piece.size())};
    for (std::size_t i = 0; i < shape.vertices().size() && shape.isMesh(); i += 1 + shape.vertices().size() / 500) {
      const Eigen::Vector3f& vertex = shape.vertices()[i];
      if (off([&](const Walls& walls) { return walls.holds(vertex, noise); })) plainest.detail.push_back(vertex);
    }
  }
  const float thickness = faces.high - faces.low;
  if (plainest.unexplained < 0.1F && plainest.name != "ball" && thickness < 0.15F) {
    plainest.outline = outlineOf(shape, piece, first, thickness / 2 + noise + 0.02F);
  }
  return plainest;
}

}  // namespace pcl_copydetect
