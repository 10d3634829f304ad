#include "jobs/pruning.h"

#include <fmt/format.h>

#include <set>

#include "catalogue/store.h"
#include "jobs/stamps.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

std::string_view mountPointOf(std::string_view volume) {
  return volume.substr(volume.find(' ') + 1);
}

/// Tells a file that was deleted from one whose drive is away.
class Drives {
 public:
  /// Some file systems get another id whenever they are mounted. One that still has a model's very file is there.
  void noteFileOf(const StoredModel& model) { with_files_.insert(model.volume); }

  /// `folder` is the nearest that is left above the model's file.
  bool areThereFor(const StoredModel& model, const fs::path& folder) {
    const auto [place, is_new] = volumes_.try_emplace(folder);
    // An empty folder is all that shows of a drive that is not mounted on it.
    if (std::error_code error; is_new && !fs::is_empty(folder, error) && !error) place->second = volumeOf(folder);
    const std::string& now = place->second;
    if (now.empty()) return false;
    if (model.volume.empty()) return folder == containerOf(model.file).parent_path();  // it is from an older format
    return now == model.volume ||
           (mountPointOf(now) == mountPointOf(model.volume) && with_files_.contains(model.volume));
  }

 private:
  std::set<std::string> with_files_;
  std::map<fs::path, std::string> volumes_;
};

}  // namespace

std::vector<MissingModel> missingModels(const Shards& shards, const std::vector<std::string>& paths) {
  Drives drives;
  std::vector<MissingModel> all;
  for (const std::string& path : paths) {
    const std::string root = modelNameOf(path);
    std::vector<StoredModel> missing;
    for (const Catalogue& shard : shards.own()) {
      for (StoredModel& model : Store::of(shard).modelsUnder(root)) {
        if (model.file.empty()) continue;
        if (isUpToDate(model.file, model.stamp)) {
          drives.noteFileOf(model);
        } else if (shards.owns(model.name) && isMissing(model.file)) {
          missing.push_back(std::move(model));
        }
      }
    }
    const bool root_is_there = !isMissing(root);
    for (const StoredModel& model : missing) {
      const fs::path folder = root_is_there ? nearestFolderOf(model.file) : fs::path(root);
      all.push_back({model, root_is_there && drives.areThereFor(model, folder) ? "" : folder.string()});
    }
  }
  return all;
}

std::size_t prune(const Shards& shards, const std::vector<MissingModel>& missing, const Complaint& complain) {
  std::map<Store*, std::vector<std::string>> deleted;
  std::map<std::string, std::set<std::string>> spared;
  for (const auto& [model, mount_point] : missing) {
    Store& store = Store::of(shards.home(model.name));
    const std::optional<StoredModel> now = store.find(model.name);
    if (!now || now->file != model.file) continue;
    if (mount_point.empty()) {
      deleted[&store].push_back(model.name);
    } else {
      spared[mount_point].insert(model.name);
    }
  }
  for (const auto& [folder, names] : spared) {
    complain(
        fmt::format("{}: a drive may be unmounted here, so the models whose files are missing were kept ({}); mount "
                    "it, delete the folder if it is only empty, or take them out with `pcl_copydetect remove`",
                    folder, names.size()));
  }
  std::size_t removed = 0;
  for (const auto& [store, names] : deleted) removed += store->remove(names);
  return removed;
}

}  // namespace pcl_copydetect
