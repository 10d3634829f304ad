#include "scan/apart.h"

#include <span>
#include <utility>

#include "base/statistics.h"
#include "scan/clutter.h"
#include "scan/lone_object.h"
#include "scan/scene.h"
#include "shape/shape.h"

namespace pcl_copydetect {
namespace {

/// At a free scale, the side of any box fits a wall.
bool isWall(const SceneCluster& cluster, const std::vector<Candidate>& candidates, const IdentifyOptions& options) {
  if (cluster.wall_share == 0 || candidates.empty() || candidates[0].verified) return false;
  return candidates[0].pose.value_or(ScanPose()).fit < 0.3 || (cluster.wall_share > 0.95F && !options.scale);
}

/// Whether most of `piece` lies on the best model of `object`, in a pose that fits that.
bool liesOnModelOf(const KnownModels& models, const SceneObject& piece, const SceneObject& object) {
  if (object.candidates.empty() || piece.indices.empty()) return false;
  const std::optional<ScanPose>& fit = object.candidates[0].pose;
  if (!fit || fit->fit < 0.5) return false;
  const std::size_t model = models.numberOf(object.candidates[0].model);
  const std::vector<Eigen::Vector3d> some = thinned(piece.points.points, 100);
  std::vector<Eigen::Isometry3d> poses = fit->alternatives;
  poses.push_back(fit->pose);
  return std::ranges::any_of(poses, [&](const Eigen::Isometry3d& pose) {
    const Eigen::Affine3d onto = models.frame(model).outward().inverse() * fit->transform * fit->pose * pose.inverse();
    const auto is_on = [&](const Eigen::Vector3d& point) {
      return models.tree(model).closest((onto * point).cast<float>(), 0.06F).has_value();
    };
    return shareOf(std::ranges::count_if(some, is_on), some.size()) > 0.6F;
  });
}

}  // namespace

std::vector<SceneObject> objectsApart(const KnownModels& models, const Geometry& frame,
                                      const IdentifyOptions& options) {
  std::vector<std::uint32_t> measured;
  for (std::uint32_t i = 0; i < frame.points.size(); ++i) {
    if (isMeasured(frame.points[i], frame)) measured.push_back(i);
  }
  const Geometry cloud = cleaned(objectOf(frame, measured).points);
  const std::vector<SceneCluster> clusters = clustersIn(cloud);
  const std::vector<Eigen::Vector3d> surroundings = thinned(cloud.points, 400'000);
  const auto identified = [&](std::vector<std::uint32_t> indices) {
    std::ranges::sort(indices);
    SceneObject object = objectOf(frame, indices);
    try {
      object.candidates = identifyLone(models, Scan(object.points, surroundings), options);
    } catch (const Error&) {  // a thread of points, such as a cable, is no object
      return SceneObject();
    }
    return object;
  };
  std::vector<SceneObject> found(clusters.size());
  parallelFor(clusters.size(), [&](std::size_t i) {
    found[i] = identified(reordered(measured, clusters[i].points));
    if (isWall(clusters[i], found[i].candidates, options)) found[i] = {};
  });
  // A jump in depth cuts an object into pieces, and each may fit its model on its own.
  for (auto object = found.begin(); object != found.end(); ++object) {
    std::vector<std::uint32_t> whole(object->indices.begin(), object->indices.end());
    for (SceneObject& piece : std::span(object + 1, found.end())) {
      if (liesOnModelOf(models, piece, *object) || liesOnModelOf(models, *object, piece))
        whole.append_range(std::exchange(piece, {}).indices);
    }
    if (whole.size() > object->indices.size()) *object = identified(whole);
  }
  std::erase_if(found, [](const SceneObject& object) { return object.indices.empty(); });
  return found;
}

}  // namespace pcl_copydetect
