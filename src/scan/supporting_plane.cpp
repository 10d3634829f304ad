#include "scan/supporting_plane.h"

#include "base/random.h"
#include "base/statistics.h"
#include "shape/frame.h"

namespace pcl_copydetect {
namespace {

SupportingPlane refined(SupportingPlane support, const Points& points, float least_tolerance) {
  for (int round = 0; round < 4; ++round) {
    Eigen::Matrix4f moments = Eigen::Matrix4f::Zero();
    std::vector<float> heights;
    for (const Eigen::Vector3f& point : points) {
      if (support.plane.absDistance(point) >= support.tolerance) continue;
      moments.noalias() += point.homogeneous().eval() * point.homogeneous().eval().transpose();
      heights.push_back(support.plane.absDistance(point));
    }
    if (heights.size() < 10) break;
    const Eigen::Vector3f mean = moments.col(3).head<3>() / moments(3, 3);
    const Eigen::Vector3f normal =
        principalAxes(moments.topLeftCorner<3, 3>() / moments(3, 3) - mean * mean.transpose()).col(2);
    support.plane = {normal.dot(support.plane.normal()) < 0 ? -normal : normal, mean};
    support.share = shareOf(heights.size(), points.size());
    if (round > 0) support.tolerance = std::max(least_tolerance, 5.0F * quantile(heights, 0.5));
  }
  return support;
}

}  // namespace

SupportingPlane supportingPlaneOf(const Points& all, const std::optional<Eigen::Vector3f>& sensor) {
  Points points;
  for (std::size_t i = 0; i < all.size(); i += 1 + all.size() / 3000) points.push_back(all[i]);
  Eigen::AlignedBox3f box;
  for (const Eigen::Vector3f& point : points) box.extend(point);
  const float tolerance = 0.004F * box.diagonal().norm();
  constexpr float kCostOfBehind = 1.5F;
  Random random(0);
  SupportingPlane best{{Eigen::Vector3f::UnitZ(), 0}};
  float best_merit = -INFINITY;
  for (int trial = 0; trial < 400; ++trial) {
    const Eigen::Vector3f &a = points[random.below(points.size())], &b = points[random.below(points.size())];
    const Eigen::Vector3f normal = (b - a).cross(points[random.below(points.size())] - a);
    if (normal.norm() < 1e-9F) continue;
    Eigen::Hyperplane<float, 3> plane(normal.normalized(), a);
    float on = 0, above = 0, below = 0;
    for (const Eigen::Vector3f& point : points) {
      const float height = plane.signedDistance(point);
      on += std::abs(height) < tolerance ? 1.0F : 0.0F;
      above += height > 2 * tolerance ? 1.0F : 0.0F;
      below += height < -2 * tolerance ? 1.0F : 0.0F;
    }
    if (sensor ? plane.signedDistance(*sensor) < 0 : below > above) {
      plane.coeffs() *= -1;
      std::swap(above, below);
    }
    if (on - kCostOfBehind * below > best_merit)
      std::tie(best_merit, best) = std::pair(on - kCostOfBehind * below, SupportingPlane{plane, tolerance});
  }
  return refined(best, points, 0.3F * tolerance);
}

}  // namespace pcl_copydetect
