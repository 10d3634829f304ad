#include "scan/scene.h"

#include "base/statistics.h"
#include "scan/scan.h"
#include "scan/supporting_plane.h"
#include "spatial/voxels.h"

namespace pcl_copydetect {
namespace {

using Indices = std::vector<std::uint32_t>;
/// Each with its wall share.
using Objects = std::vector<std::pair<Indices, float>>;

class Scene {
 public:
  Scene(const Points& points, std::optional<Eigen::Vector3f> sensor) : points_(points), sensor_(std::move(sensor)) {}

  /// The clusters on the support of `part`. A cluster may be a table itself, standing on the floor.
  Objects objectsOn(const Indices& part, const SupportingPlane& support, int depth) const {
    Indices above;
    std::copy_if(part.begin(), part.end(), std::back_inserter(above),
                 [&](std::uint32_t i) { return support.plane.signedDistance(points_[i]) > support.tolerance; });
    Objects objects;
    if (above.size() < kFewestPoints) return objects;
    const Points raised = reordered(points_, above);
    const float link = std::max(2.5F * spacingOf(raised), 0.7F * support.tolerance) + 1e-9F;
    for (const Indices& cluster : Voxels(raised, link).clusters()) {
      const Indices object = reordered(above, cluster);
      std::vector<float> heights;
      for (const std::uint32_t i : object) heights.push_back(support.plane.signedDistance(points_[i]));
      // Ripples in the plane are not objects.
      if (object.size() < std::max(kFewestPoints, part.size() / 1000) ||
          quantile(heights, 0.9) < 1.8F * support.tolerance)
        continue;
      const SupportingPlane top = supportingPlaneOf(reordered(points_, object), sensor_);
      const float tilt = std::abs(top.plane.normal().dot(support.plane.normal()));
      const float against_support =
          top.share > 0.5F ? shareOf(object.size(), part.size()) * top.share / support.share : 0;
      const Objects on_top = against_support > 0.4F && depth < 2 ? objectsOn(object, top, depth + 1) : Objects();
      if (!on_top.empty() && quantile(heights, 0.5) > 10 * support.tolerance && (tilt > 0.95F || tilt < 0.1F)) {
        objects.insert(objects.end(), on_top.begin(), on_top.end());
      } else {
        objects.emplace_back(object, against_support > 0.2F ? top.share : 0);
      }
    }
    return objects;
  }

 private:
  static constexpr std::size_t kFewestPoints = 100;

  const Points& points_;
  std::optional<Eigen::Vector3f> sensor_;
};

}  // namespace

std::vector<SceneCluster> clustersIn(const Geometry& cleaned_frame) {
  const Frame frame = frameOf(cleaned_frame);
  const Points points = frame.inward(cleaned_frame.points);
  const std::optional<Eigen::Vector4f> stated = statedSensor(cleaned_frame, frame);
  const std::optional<Eigen::Vector3f> sensor =
      stated ? std::optional<Eigen::Vector3f>(stated->head<3>()) : std::nullopt;
  Indices all(points.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<SceneCluster> clusters;
  for (const auto& [object, wall_share] : Scene(points, sensor).objectsOn(all, supportingPlaneOf(points, sensor), 0)) {
    clusters.push_back({object, wall_share});
  }
  std::stable_sort(clusters.begin(), clusters.end(),
                   [](const SceneCluster& a, const SceneCluster& b) { return a.points.size() > b.points.size(); });
  return clusters;
}

}  // namespace pcl_copydetect
