#include "align/corner_poses.h"

#include "base/random.h"
#include "base/svd.h"

namespace pcl_copydetect {
namespace {

using Vector = Eigen::Vector3d;

/// Rounding shifts the centre of a thin shape by far more than it shifts any vertex.
constexpr double kSlackOverTolerance = 32;
/// All vertices of a ball are candidates for each other.
constexpr std::size_t kMostPoses = 50'000, kMostVertexPairs = 200'000'000;

/// Where the measure is strictly convex, that is a corner of the hull, and never a vertex within an edge or a face.
template <typename Measure>
Vector vertexWithMost(const Points& vertices, const Measure& measure) {
  Vector best = Vector::Zero();
  double most = -1;
  for (const Eigen::Vector3f& vertex : vertices) {
    const Vector point = vertex.cast<double>();
    if (const double value = measure(point); value > most) std::tie(most, best) = std::pair(value, point);
  }
  return best;
}

/// Two corners that fix a turn about the centre, and then some all around.
std::vector<Vector> cornersOf(const Points& vertices) {
  const Vector far = vertexWithMost(vertices, [](const Vector& point) { return point.squaredNorm(); });
  const auto aside2 = [&](const Vector& point) { return point.cross(far).squaredNorm(); };
  const double weight = 0.01 * aside2(vertexWithMost(vertices, aside2)) / far.squaredNorm();
  std::vector<Vector> corners{
      far, vertexWithMost(vertices, [&](const Vector& point) { return aside2(point) + weight * point.squaredNorm(); })};
  Random random(1);
  for (int i = 0; i < 24; ++i) {
    const Vector eye = 4 * far.norm() * random.direction();
    corners.push_back(vertexWithMost(vertices, [&](const Vector& point) { return (point - eye).squaredNorm(); }));
  }
  return corners;
}

/// The vertices that are about so far from the centre, the nearest to that first.
std::vector<Vector> shellOf(const Points& vertices, double radius, double slack) {
  const auto gap = [&](const Vector& point) { return std::abs(point.norm() - radius); };
  std::vector<Vector> shell;
  for (const Eigen::Vector3f& vertex : vertices) {
    if (gap(vertex.cast<double>()) <= slack) shell.emplace_back(vertex.cast<double>());
  }
  std::ranges::stable_sort(shell, {}, gap);
  return shell;
}

Eigen::Matrix3d axesThrough(const Vector& first, const Vector& second) {
  Eigen::Matrix3d axes;
  axes.col(0) = first.normalized();
  axes.col(1) = first.cross(second).normalized();
  axes.col(2) = axes.col(0).cross(axes.col(1));
  return axes;
}

/// Kabsch's fit of the corners to the vertices that `pose` brings them near. Nothing unless all have one in `reach`.
std::optional<Eigen::Affine3d> fitted(const std::vector<Vector>& corners, const PointTree& vertices,
                                      const Eigen::Affine3d& pose, double reach) {
  Vector from = Vector::Zero(), onto = Vector::Zero();
  Eigen::Matrix3d products = Eigen::Matrix3d::Zero();
  for (const Vector& corner : corners) {
    Neighbour nearest{};
    if (vertices.nearest((pose * corner).cast<float>(), static_cast<float>(reach), &nearest, 1) == 0) return {};
    const Vector vertex = vertices.point(nearest.index).cast<double>();
    from += corner;
    onto += vertex;
    products += vertex * corner.transpose();
  }
  const auto count = static_cast<double>(corners.size());
  Svd svd(products - onto * from.transpose() / count);
  if (svd.turn().determinant() < 0) svd.u.col(2) *= -1;
  return Eigen::Translation3d((onto - svd.turn() * from) / count) * Eigen::Affine3d(svd.turn());
}

}  // namespace

std::optional<Eigen::Affine3d> findCornerPose(const ExactSurface& model, const ExactSurface& query, double tolerance,
                                              const std::function<bool(const Eigen::Affine3d&)>& accept) {
  const double slack = kSlackOverTolerance * tolerance, units = query.frame().radius / model.frame().radius;
  std::vector<Vector> corners = cornersOf(query.vertices());
  for (Vector& corner : corners) corner *= units;
  const auto accepted = [&](const Eigen::Matrix3d& turn) -> std::optional<Eigen::Affine3d> {
    std::optional pose{Eigen::Affine3d(turn)};
    for (const double reach : {2 * slack, 2 * slack, tolerance}) {
      if (pose) pose = fitted(corners, model.vertexTree(), *pose, reach);
    }
    return pose && accept(pose->scale(units)) ? pose : std::nullopt;
  };
  // A symmetric model that was never turned must not be said to be.
  if (const auto pose = accepted(model.frame().axes.transpose() * query.frame().axes)) return pose;

  const Eigen::Matrix3d back = axesThrough(corners[0], corners[1]).transpose();
  const double span = (corners[0] - corners[1]).norm();
  const std::vector<Vector> seconds = shellOf(model.vertices(), corners[1].norm(), slack);
  std::size_t poses = 0, vertex_pairs = 0;
  for (const Vector& first : shellOf(model.vertices(), corners[0].norm(), slack)) {
    if (poses > kMostPoses || (vertex_pairs += seconds.size()) > kMostVertexPairs) break;
    for (const Vector& second : seconds) {
      if (std::abs((first - second).norm() - span) > 2 * tolerance) continue;
      ++poses;
      if (const auto pose = accepted(axesThrough(first, second) * back)) return pose;
    }
  }
  return std::nullopt;
}

}  // namespace pcl_copydetect
