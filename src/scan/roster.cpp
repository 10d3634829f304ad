#include "scan/roster.h"

#include <map>

namespace pcl_copydetect {
namespace {

/// A second of a camera's frames.
constexpr std::size_t kRemembered = 30;

void turnTowards(const Eigen::Isometry3d& last, ScanPose& fit) {
  const auto closeness = [&](const Eigen::Isometry3d& pose) {
    return (last.linear().transpose() * pose.linear()).trace();
  };
  const auto nearest = std::ranges::max_element(fit.alternatives, {}, closeness);
  if (nearest == fit.alternatives.end() || closeness(*nearest) <= closeness(fit.pose)) return;
  fit.transform = fit.transform * fit.pose * nearest->inverse();
  std::swap(fit.pose, *nearest);
}

}  // namespace

void Roster::enrol(std::vector<SceneObject>& objects) {
  ++frame_;
  std::erase_if(entries_, [&](const Entry& entry) { return entry.frame + kRemembered < frame_; });
  const auto is_present = [&](const Entry& entry) {
    return std::ranges::contains(objects, entry.id, &SceneObject::id);
  };
  std::vector<Eigen::AlignedBox3d> boxes;
  std::multimap<double, std::pair<SceneObject*, const Entry*>> by_distance;
  for (SceneObject& object : objects) {
    const Eigen::AlignedBox3d& box = boxes.emplace_back(object.points.bounds());
    for (const Entry& entry : entries_) {
      const bool same = entry.model && !object.candidates.empty() &&
                        (entry.model->model == object.candidates[0].model ||
                         std::ranges::contains(object.candidates[0].indistinguishable, entry.model->model));
      if (object.id || box.isEmpty() || entry.box.isEmpty() || (entry.model && !same)) continue;
      const double distance = (box.center() - entry.box.center()).norm() / entry.box.diagonal().norm();
      if (distance < (same ? 1.5 : 0.5)) by_distance.emplace(distance, std::pair(&object, &entry));
    }
  }
  for (const auto& [distance, pair] : by_distance) {
    const auto& [object, entry] = pair;
    if (object->id || is_present(*entry)) continue;
    object->id = entry->id;
    if (!entry->model || entry->model->model != object->candidates[0].model) continue;
    if (std::optional<ScanPose>& fit = object->candidates[0].pose)
      turnTowards(entry->model->pose.value_or(*fit).pose, *fit);
  }
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const std::size_t id = objects[i].id.value_or(next_id_);
    objects[i].id = id;
    next_id_ = std::max(next_id_, id + 1);
    auto entry = std::ranges::find(entries_, id, &Entry::id);
    if (entry == entries_.end()) entry = entries_.insert(entry, {id, frame_, boxes[i], {}});
    entry->frame = frame_;
    entry->box = boxes[i];
    if (!objects[i].candidates.empty() && objects[i].candidates[0].verified) entry->model = objects[i].candidates[0];
  }
}

}  // namespace pcl_copydetect
