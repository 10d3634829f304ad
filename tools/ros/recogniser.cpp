#include "ros/recogniser.h"

#include <pcl_copydetect/conversions.h>
#include <pcl_copydetect/json.h>
#include <pcl_copydetect/simplify.h>

namespace pcl_copydetect::nodes {
namespace {

Settings checked(Settings settings) {
  if (settings.catalogue.empty()) throw Error("set the parameter `catalogue` to a catalogue file");
  if (settings.top < 1 || !(settings.scale >= 0))
    throw Error("`top` must be positive, and `scale` must not be negative");
  return settings;
}

IdentifyOptions optionsOf(const Settings& settings) {
  return {static_cast<std::size_t>(settings.top), settings.scale > 0 ? std::optional(settings.scale) : std::nullopt};
}

/// Few enough triangles or points to send with every frame.
constexpr std::size_t kOutlineSize = 3000;

}  // namespace

Recogniser::Recogniser(Job job, Settings settings)
    : settings_(checked(std::move(settings))), catalogue_(settings_.catalogue) {
  if (job != Job::kIdentify) return;
  identifier_.emplace(catalogue_);
  if (settings_.scene) tracker_.emplace(*identifier_, optionsOf(settings_));
}

Placement Recogniser::place(const std::string& model, const std::string& sha256, const Eigen::Affine3d& to_model,
                            bool sure, std::size_t number) {
  if (outlines_.size() > 1000) outlines_.clear();
  auto held = outlines_.find(sha256 + model);
  if (held == outlines_.end())
    held = outlines_.emplace(sha256 + model, simplified(catalogue_.geometry(model), kOutlineSize)).first;
  const Eigen::Affine3d to_cloud = to_model.inverse();
  const Geometry outline = transformed(held->second, to_cloud);
  Eigen::Affine3d unmirrored = to_cloud;
  if (unmirrored.linear().determinant() < 0) unmirrored.linear().col(0) *= -1;
  Eigen::Isometry3d pose(unmirrored.rotation());
  pose.translation() = to_cloud.translation();
  Placement placement{std::filesystem::path(model).filename().string() + (sure ? "" : "?"),
                      sure || settings_.unverified_frames ? settings_.frame_prefix + "_" + std::to_string(number) : "",
                      sure,
                      pose,
                      outline.isMesh() ? std::vector<Eigen::Vector3d>() : outline.points,
                      outline.isMesh()};
  for (const Triangle& triangle : outline.triangles) {
    for (const std::uint32_t corner : triangle) placement.corners.push_back(outline.points[corner]);
  }
  return placement;
}

Outcome Recogniser::process(const pcl::PCLPointCloud2& cloud, double stamp) {
  Outcome outcome;
  Json reply{{"frame_id", cloud.header.frame_id}, {"stamp", stamp}};
  Json& found = reply[identifier_ ? "objects" : "matches"] = Json::array();
  try {
    const Geometry points = toGeometry(cloud);
    if (identifier_) {
      for (const SceneObject& object :
           tracker_
               ? tracker_->track(points)
               : std::vector<SceneObject>{{cleaned(points), identifier_->identify(points, optionsOf(settings_))}}) {
        found.push_back(toJson(cloud.header.frame_id, object));
        if (tracker_) found.back()["indices"] = object.indices;
        if (object.candidates.empty() || !object.candidates[0].pose) continue;
        const Candidate& best = object.candidates[0];
        outcome.placements.push_back(
            place(best.model, best.model_sha256, best.pose->transform, best.verified, object.id.value_or(0)));
      }
    } else {
      for (const Hit& hit : catalogue_.search(cleaned(points), settings_.top)) {
        found.push_back(toJson(hit.model, cloud.header.frame_id, hit));
        outcome.placements.push_back(
            place(hit.model, hit.model_sha256, hit.transform, hit.flagged(), found.size() - 1));
      }
    }
  } catch (const std::exception& error) {
    reply["error"] = outcome.error = error.what();
  }
  outcome.json = toLine(reply);
  return outcome;
}

}  // namespace pcl_copydetect::nodes
