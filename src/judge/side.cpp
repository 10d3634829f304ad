#include "judge/side.h"

#include "base/random.h"
#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

/// How far a sample may be from a primitive and still be on it. A cloud's normals cannot help to tell.
float bandFor(const Side& side, float tolerance) {
  return side.unit * (0.004F + (side.shape.isMesh() ? tolerance / 2 : tolerance));
}

}  // namespace

float Side::toleranceFor(float share) const {
  return quantile(distances.values, share);
}

float Side::facing(float tolerance) const {
  float count = 0;
  for (std::size_t i = 0; i < distances.values.size(); ++i) {
    count += distances.values[i] < tolerance && distances.facing[i] > 0.9F ? 1 : 0;
  }
  return shareOf(count, within(tolerance) * static_cast<float>(distances.values.size()));
}

Plainness Side::plainness(float tolerance) const {
  std::vector<SurfacePoint> piece;
  for (std::size_t i = 0; i < distances.values.size(); ++i) {
    if (distances.values[i] < tolerance) piece.push_back(shape.samples()[i]);
  }
  if (piece.size() < 20) return {};  // too small a share of this shape to tell; the other side will
  return plainnessOf(shape, piece, bandFor(*this, tolerance));
}

float Side::agreementOnDetail(float tolerance) const {
  const std::vector<SurfacePoint> all(shape.samples().begin(),
                                      shape.samples().begin() + static_cast<std::ptrdiff_t>(distances.values.size()));
  const std::vector<bool> off = plainnessOf(shape, all, bandFor(*this, std::min(tolerance, 0.012F))).off;
  const float noise = std::max(0.002F, 3 * distances.medianWithin(tolerance));
  const float alongside = std::min(tolerance, std::max(0.008F, 1.5F * noise));
  float detail = 0, agreed = 0;
  for (std::size_t i = 0; i < off.size(); ++i) {
    if (!off[i]) continue;
    detail += 1;
    agreed += distances.values[i] < (distances.facing[i] > 0.8F || !shape.isMesh() ? alongside : noise) ? 1 : 0;
  }
  return detail < 10 ? 1 : agreed / detail;
}

float Side::shareOnOther(const Points& points, float tolerance) const {
  const float reach = tolerance * unit * scaleOf(across);
  const auto near = [&](const Eigen::Vector3f& point) { return other.touch(across * point, reach).has_value(); };
  return shareOf(std::count_if(points.begin(), points.end(), near), points.size());
}

bool Side::isDecimated() const {
  const std::size_t count = shape.triangles().size();
  if (count < 50 || 3 * count > other.triangles().size()) return false;
  Points some;
  for (std::size_t i = 0; i < shape.vertices().size(); i += 1 + shape.vertices().size() / 500)
    some.push_back(shape.vertices()[i]);
  return shareOnOther(some, 0.012F) > 0.9F;
}

std::size_t Side::sharedVertices(float tolerance) const {
  if (!shape.isMesh() || !other.isMesh()) return 0;
  const PointTree tree(reordered(other.vertices(), kdOrder(other.vertices(), kPointsPerLeaf)));
  const float reach = tolerance * unit * scaleOf(across);
  Neighbour nearest{};
  return std::count_if(shape.vertices().begin(), shape.vertices().end(), [&](const Eigen::Vector3f& vertex) {
    return tree.nearest(across * vertex, reach, &nearest, 1) > 0;
  });
}

float Side::chance(float tolerance) const {
  Random random(0);
  Points shaken;
  for (std::size_t i = 0; i < std::min<std::size_t>(128, shape.samples().size()); ++i) {
    shaken.push_back(shape.samples()[i].at + 0.07F * unit * random.direction().cast<float>());
  }
  return shareOnOther(shaken, tolerance);
}

}  // namespace pcl_copydetect
