#include "judge/plainness.h"

#include <Eigen/LU>

#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

using Piece = std::vector<SurfacePoint>;
using Eigen::Matrix3f, Eigen::Vector3f;

/// Two levels of one height function: parallel planes, or cylinders, cones or spheres around one centre. Every
/// primitive is made of such pairs.
struct Walls {
  /// The height is |across (p - centre)| + slope . p
  Matrix3f across;
  Vector3f centre, slope;
  std::array<float, 2> levels{};

  float heightOf(const Vector3f& point) const { return (across * (point - centre)).norm() + slope.dot(point); }
  bool faces(const SurfacePoint& point) const {
    return std::abs(((across * (point.at - centre)).normalized() + slope).normalized().dot(point.normal)) > 0.85F;
  }
  bool holds(const Vector3f& point, float noise) const {
    // The flats of a tessellated curve; one far larger than the shape has none to speak of.
    const float radius = (across * (point - centre)).norm(), sag = radius < 2 ? 0.025F * radius : 0;
    const float height = heightOf(point);
    return std::min(std::abs(height - levels[0]), std::abs(height - levels[1])) < noise + sag;
  }
};

struct Primitive {
  std::string_view name;
  std::vector<Walls> walls;

  bool holds(const SurfacePoint& point, float noise, bool by_normal) const {
    return std::any_of(walls.begin(), walls.end(), [&](const Walls& pair) {
      return pair.holds(point.at, noise) && (!by_normal || pair.faces(point));
    });
  }
};

class Fitter {
 public:
  Fitter(const Piece& piece, float noise) : piece_(piece), noise_(noise) {}

  Walls planesAcross(const Vector3f& normal) const { return withLevels({Matrix3f::Zero(), Vector3f::Zero(), normal}); }

  /// Cylinders along `axis`, or spheres if it is zero. Their centre is where the normals meet.
  Walls curvesAround(const Vector3f& axis) const {
    const Matrix3f across = Matrix3f::Identity() - axis * axis.transpose();
    Matrix3f sum = 1e-3F * Matrix3f::Identity();
    Vector3f pull = Vector3f::Zero();
    for (const SurfacePoint& point : piece_) {
      if (std::abs(axis.dot(point.normal)) > 0.3F) continue;
      const Vector3f normal = (across * point.normal).normalized();
      const Matrix3f off_line = across - normal * normal.transpose();
      sum += off_line;
      pull += off_line * point.at;
    }
    return withLevels({across, sum.inverse() * pull, Vector3f::Zero()});
  }

  /// Around a line through the shape's centroid, which noise disturbs far less than it does normals.
  Walls conesAround(const Vector3f& axis) const {
    const Matrix3f across = Matrix3f::Identity() - axis * axis.transpose();
    std::vector<float> slopes;
    for (const SurfacePoint& point : piece_) {
      const float outward = point.normal.dot((across * point.at).normalized());
      if (std::abs(outward) > 0.4F) slopes.push_back(point.normal.dot(axis) / outward);
    }
    return withLevels({across, Vector3f::Zero(), quantile(slopes, 0.5) * axis});
  }

  /// The commonest normal among those at right angles to `other`, which may be zero.
  Vector3f commonNormal(const Vector3f& other) const {
    const auto sum_near = [&](const Vector3f& direction, float least_cosine) {
      Vector3f sum = Vector3f::Zero();
      for (const SurfacePoint& point : piece_) {
        const float cosine = point.normal.dot(direction);
        if (std::abs(cosine) > least_cosine) sum += cosine * point.normal;
      }
      return sum;
    };
    Vector3f best = Vector3f::Zero();
    for (std::size_t i = 0, tried = 0; i < piece_.size() && tried < 12; ++i) {
      if (std::abs(piece_[i].normal.dot(other)) > 0.2F) continue;
      ++tried;
      const Vector3f sum = sum_near(piece_[i].normal, 0.97F);
      if (sum.norm() > best.norm()) best = sum;
    }
    for (int round = 0; round < 3; ++round) best = sum_near(best.normalized(), 0.92F);
    if (best.isZero()) return other.isZero() ? Vector3f::UnitZ() : other.unitOrthogonal();
    return (best - best.dot(other) * other).normalized();
  }

  /// The direction that the piece's curved surface runs along.
  Vector3f straightDirection() const {
    Matrix3f spread = Matrix3f::Zero();
    for (const SurfacePoint& point : piece_) spread += point.normal * point.normal.transpose();
    return principalAxes(spread).col(2);
  }

  /// Turned outward, a cone's normals lie on a circle around its axis.
  Vector3f coneAxis() const {
    Vector3f sum = Vector3f::Zero();
    Matrix3f spread = Matrix3f::Zero();
    for (const SurfacePoint& point : piece_) {
      sum += std::copysign(1.0F, point.normal.dot(point.at)) * point.normal;
      spread += point.normal * point.normal.transpose();
    }
    return principalAxes(spread - sum * sum.transpose() / static_cast<float>(piece_.size())).col(2);
  }

 private:
  /// The outermost heights, each moved to the middle of its noise.
  Walls withLevels(Walls walls) const {
    std::vector<float> heights;
    for (const SurfacePoint& point : piece_) {
      if (walls.faces(point)) heights.push_back(walls.heightOf(point.at));
    }
    for (std::size_t i = 0; i < 2; ++i) {
      const float rough = quantile(heights, i == 0 ? 0.08 : 0.92);
      std::vector<float> near;
      std::copy_if(heights.begin(), heights.end(), std::back_inserter(near),
                   [&](float height) { return std::abs(height - rough) < noise_; });
      walls.levels[i] = near.empty() ? -kFarAway : quantile(near, 0.5);
    }
    return walls;
  }

  const Piece& piece_;
  float noise_;
};

/// The middles of lines between the piece's points that leave it, if there are enough and the piece is no ring.
Points gapsIn(const Shape& shape, const Piece& piece, const Vector3f& normal, float reach) {
  const std::size_t count = std::min<std::size_t>(256, piece.size() / 2);
  const Eigen::AngleAxisf turn(1, normal);
  Points gaps;
  std::size_t lopsided = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Vector3f middle = (piece[i].at + piece[piece.size() - 1 - i].at) / 2;
    if (!shape.touch(middle, reach)) gaps.push_back(middle);
    lopsided += shape.touch(turn * piece[i].at, reach) ? 0 : 1;
  }
  return shareOf(std::min(gaps.size(), lopsided), count) > 0.05F ? gaps : Points();
}

}  // namespace

Plainness plainnessOf(const Shape& shape, const Piece& piece, float noise) {
  if (piece.empty()) return {"plane", 0};
  const Piece some(piece.begin(), piece.begin() + std::min<std::ptrdiff_t>(384, piece.end() - piece.begin()));
  // A cloud's normals are blurred at every edge.
  const auto flags_for = [&](const Primitive& primitive, const Piece& points) {
    std::vector<bool> off;
    for (const SurfacePoint& point : points) off.push_back(!primitive.holds(point, noise, shape.isMesh()));
    return off;
  };
  const auto count_of = [](const std::vector<bool>& flags) { return std::count(flags.begin(), flags.end(), true); };

  const Fitter fit(some, noise);
  const Vector3f first = fit.commonNormal(Vector3f::Zero()), second = fit.commonNormal(first),
                 third = first.cross(second);
  const Vector3f straight = fit.straightDirection(), x = Vector3f::UnitX(), y = Vector3f::UnitY(),
                 z = Vector3f::UnitZ();
  const Walls faces = fit.planesAcross(first);
  std::vector<Primitive> primitives{{"plane", {faces}},
                                    {"box", {faces, fit.planesAcross(second), fit.planesAcross(third)}},
                                    {"box", {fit.planesAcross(x), fit.planesAcross(y), fit.planesAcross(z)}},
                                    {"ball", {fit.curvesAround(Vector3f::Zero())}},
                                    {"tube", {fit.curvesAround(first), faces}},
                                    {"tube", {fit.curvesAround(straight), fit.planesAcross(straight)}}};
  for (const Vector3f& axis : {x, z, first, fit.coneAxis()}) {
    const Walls sides = fit.conesAround(axis);
    const Primitive cone{sides.slope.norm() < 0.05F ? "tube" : "cone", {sides, fit.planesAcross(axis)}};
    // A cone follows a good part of any bottle or lamp, so it counts only if it is the whole story.
    if (shareOf(count_of(flags_for(cone, some)), some.size()) < (shape.isMesh() ? 0.01F : 0.1F))
      primitives.push_back(cone);
  }

  std::vector<std::ptrdiff_t> merits;
  for (const Primitive& primitive : primitives) merits.push_back(-count_of(flags_for(primitive, some)));
  const Primitive& best = primitives[bestOf(merits, 1)[0]];
  Plainness plainest{best.name, 0, flags_for(best, piece)};
  plainest.unexplained = shareOf(count_of(plainest.off), piece.size());
  for (std::size_t i = 0; i < shape.vertices().size() && shape.isMesh(); i += 1 + shape.vertices().size() / 500) {
    if (!best.holds({shape.vertices()[i], first}, noise, false)) plainest.detail.push_back(shape.vertices()[i]);
  }
  const auto is_oblique = [&](const SurfacePoint& point) {
    return Vector3f(first.dot(point.normal), second.dot(point.normal), third.dot(point.normal)).cwiseAbs().maxCoeff() <
           0.95F;
  };
  plainest.oblique = shareOf(std::count_if(piece.begin(), piece.end(), is_oblique), piece.size());
  const float thickness = faces.levels[1] - faces.levels[0];
  if (plainest.unexplained < 0.15F && shape.frame().spread[2] < 0.1F && thickness < 0.2F) {
    plainest.gap_reach = thickness / 2 + noise + 0.02F;
    plainest.gaps = gapsIn(shape, piece, first, plainest.gap_reach);
  }
  return plainest;
}

}  // namespace pcl_copydetect
