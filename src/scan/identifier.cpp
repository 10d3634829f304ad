#include <fmt/format.h>
#include <pcl_copydetect/identify.h>

#include "base/statistics.h"
#include "scan/ranking.h"
#include "scan/scene.h"
#include "scan/training.h"

namespace pcl_copydetect {
namespace {

ScanPose poseOf(const ModelFit& fit, const Scan& scan, const ModelViews& model) {
  const Pose onto = fit.pose.inverse() * scan.viewpoints[fit.viewpoint].inward;
  return {model.frame.outward() * Eigen::Affine3d(onto.cast<double>()) * scan.frame.outward().inverse(), fit.score,
          fit.explained, fit.missing, fit.residual};
}

bool areNearlyIdentical(const StoredModel& a, const StoredModel& b) {
  return distance2(a.descriptors[0], b.descriptors[0]) < 60;
}

/// A fit that leaves nothing over speaks for itself. A rougher one must be far better than that of any other shape.
bool isVerified(const ModelFit& fit, const std::vector<ModelFit>& fits, const TrainedCatalogue& trained,
                bool scale_known) {
  if (fit.contradicted) return false;
  float rival = 0.5F;
  for (const ModelFit& other : fits) {
    if (other.score > fit.score + 0.02F) return false;
    if (!areNearlyIdentical(trained.models[other.model], trained.models[fit.model]))
      rival = std::max(rival, other.score);
  }
  const float margin = fit.score - rival;
  return (fit.score > 0.86F && fit.explained > 0.985F && fit.missing < 0.03F && margin > 0) ||
         (fit.score > 0.75F && fit.explained > 0.96F && margin > 0.06F) || (margin > 0.18F && scale_known) ||
         (margin > 0.22F && fit.score > 0.8F && fit.explained > 0.93F);
}

std::vector<Candidate> candidatesFor(const Scan& scan, const TrainedCatalogue& trained,
                                     const IdentifyOptions& options) {
  if (trained.models.empty()) return {};
  const Ranking ranking = rank(scan, trained, options);
  std::vector<Candidate> candidates;
  for (const std::uint32_t i : bestOf(ranking.scores, options.top)) {
    Candidate& candidate = candidates.emplace_back(
        Candidate{trained.models[i].name, trained.models[i].sha256, ranking.scores[i], false, {}});
    for (const ModelFit& fit : ranking.fits) {
      if (fit.model != i) continue;
      candidate.verified = isVerified(fit, ranking.fits, trained, options.scale.has_value());
      candidate.pose = poseOf(fit, scan, trained.views[i]);
    }
  }
  return candidates;
}

/// At a free scale, the side of any box fits a wall.
bool isWall(const SceneCluster& cluster, const std::vector<Candidate>& candidates, const IdentifyOptions& options) {
  if (cluster.wall_share == 0 || candidates.empty() || candidates[0].verified) return false;
  return candidates[0].pose.value_or(ScanPose()).fit < 0.3 || (cluster.wall_share > 0.95F && !options.scale);
}

/// Many depth cameras store a pixel that they could not measure at their own place, and not as NaN.
Geometry measuredPoints(Geometry scan) {
  const auto unmeasured = [&](const Eigen::Vector3d& point) { return point.isZero(0) || point == scan.viewpoint; };
  if (!scan.isMesh())
    scan.points.erase(std::remove_if(scan.points.begin(), scan.points.end(), unmeasured), scan.points.end());
  return cleaned(std::move(scan));
}

void check(const IdentifyOptions& options) {
  if (options.scale && !(*options.scale > 0 && std::isfinite(*options.scale)))
    throw Error("the scale must be positive");
}

}  // namespace

struct Identifier::State {
  explicit State(Catalogue owner) : catalogue(std::move(owner)) {}

  std::shared_ptr<const TrainedCatalogue> current(const Progress& progress = {}) {
    const std::lock_guard<std::mutex> lock(mutex);
    if (const std::int64_t now = catalogue.store().revision(); !trained || now != revision) {
      trained.reset();
      trained = std::make_shared<TrainedCatalogue>(catalogue.store(), progress);
      revision = now;
    }
    return trained;
  }

  Catalogue catalogue;
  std::mutex mutex;
  std::int64_t revision = 0;
  std::shared_ptr<const TrainedCatalogue> trained;
};

Identifier::Identifier(const Catalogue& catalogue, const Progress& progress)
    : state_(std::make_shared<State>(catalogue)) {
  state_->current(progress);
}

std::vector<Candidate> Identifier::identify(const Geometry& scan, const IdentifyOptions& options) const {
  check(options);
  return candidatesFor(Scan(measuredPoints(scan), {}), *state_->current(), options);
}

std::vector<SceneObject> Identifier::identifyScene(const Geometry& frame, const IdentifyOptions& options) const {
  check(options);
  const Geometry cloud = measuredPoints(frame);
  std::vector<SceneCluster> objects = clustersIn(cloud);
  const auto trained = state_->current();
  std::vector<SceneObject> found(objects.size());
  parallelFor(objects.size(), [&](std::size_t i) {
    try {
      found[i].candidates = candidatesFor(Scan(objects[i].points, cloud.points), *trained, options);
      if (!isWall(objects[i], found[i].candidates, options)) found[i].points = std::move(objects[i].points);
    } catch (const Error&) {  // a thread of points, such as a cable, is no object
    }
  });
  found.erase(std::remove_if(found.begin(), found.end(),
                             [](const SceneObject& object) { return object.points.points.empty(); }),
              found.end());
  return found;
}

std::string describe(const std::vector<Candidate>& candidates) {
  if (candidates.empty()) return "there is nothing to match";
  const Candidate& first = candidates.front();
  if (first.pose && first.pose->fit < 0.15)
    return "nothing in the catalogue fits at all; if a scale was given, check it";
  if (!first.verified) return "nothing in the catalogue is sure to fit; these are the most similar";
  return fmt::format("this is {}: {:.0f}% of the scan lies on it", first.model,
                     100 * first.pose.value_or(ScanPose()).explained);
}

}  // namespace pcl_copydetect
