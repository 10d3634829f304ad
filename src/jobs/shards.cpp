#include <pcl_copydetect/shards.h>

#include <fmt/format.h>
#include <pcl_copydetect/names.h>

#include <fstream>

#include "base/bytes.h"
#include "catalogue/store.h"
#include "jobs/files.h"
#include "read/sha256.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

/// 0 if there are none.
std::size_t countShards(const std::string& name) {
  std::error_code ignored;
  if (fs::exists(name, ignored)) return 0;
  const fs::path path = fs::absolute(name);
  const std::string prefix = path.filename().string() + ".shard-";
  for (const fs::directory_entry& entry : fs::directory_iterator(path.parent_path(), ignored)) {
    const std::string file = entry.path().filename().string();
    const std::size_t of = file.find("-of-", prefix.size());
    if (file.rfind(prefix, 0) == 0 && of != std::string::npos) return std::strtoul(&file[of + 4], nullptr, 10);
  }
  return 0;
}

std::size_t hashOf(const std::string& model) {
  return std::stoul(Sha256().add(model).hex().substr(0, 8), nullptr, 16);
}

}  // namespace

Shards::Shards(const std::string& name, Catalogue::Open open) : Shards(name, Cluster::alone(), open) {}

Shards::Shards(const std::string& name, Cluster& cluster, Catalogue::Open open, const BeforeOpening& before)
    : cluster_(&cluster) {
  std::error_code ignored;
  std::size_t count = countShards(name);
  if (count == 0) count = open == Catalogue::Open::kOrCreate && !fs::exists(name, ignored) ? cluster.size() : 1;
  // All go by what the first rank saw, before any of them creates a file.
  count = fromBytes<std::size_t>(cluster.exchange(toBytes(count)).front());
  const auto file = [&](std::size_t i) { return count == 1 ? name : fmt::format("{}.shard-{}-of-{}", name, i, count); };
  if (before) {
    for (std::size_t i = 0; i < count; ++i) {
      if (cluster.owns(i)) before(file(i));
    }
    cluster.exchange("");
  }
  for (std::size_t i = 0; i < count; ++i) shards_.emplace_back(file(i), open);
}

bool Shards::exist(const std::string& name) {
  std::error_code ignored;
  if (!fs::is_regular_file(name, ignored)) return countShards(name) > 0;
  if (isCatalogueInUse(name)) return true;
  std::string start(15, '\0');
  std::ifstream(name).read(start.data(), static_cast<std::streamsize>(start.size()));
  return start == "SQLite format 3";
}

std::vector<Catalogue> Shards::own() const {
  std::vector<Catalogue> own;
  for (std::size_t i = 0; i < shards_.size(); ++i) {
    if (isSingleFile() || cluster_->owns(i)) own.push_back(shards_[i]);
  }
  return own;
}

const Catalogue& Shards::home(const std::string& model) const {
  return shards_[isSingleFile() ? 0 : hashOf(model) % shards_.size()];
}

bool Shards::owns(const std::string& model) const {
  return cluster_->size() == 1 || cluster_->owns(isSingleFile() ? hashOf(model) : hashOf(model) % shards_.size());
}

std::vector<CatalogueEntry> Shards::list() const {
  std::vector<CatalogueEntry> entries;
  for (const Catalogue& shard : shards_) entries.append_range(shard.list());
  std::ranges::sort(entries, {}, &CatalogueEntry::name);
  return entries;
}

std::size_t Shards::remove(const std::vector<std::string>& names,
                           const std::function<void(const std::string& name)>& missing) const {
  std::vector<std::vector<std::string>> doomed(shards_.size());
  const auto doom = [&](const std::string& start) {
    bool any = false;
    for (std::size_t i = 0; i < shards_.size(); ++i) {
      for (const StoredModel& model : Store::of(shards_[i]).modelsUnder(start)) {
        doomed[i].push_back(model.name);
        any = true;
      }
    }
    return any;
  };
  for (const std::string& name : names) {
    if (name.empty() || !(doom(unescaped(name)) || doom(name) || doom(modelNameOf(name)))) missing(name);
  }
  std::size_t removed = 0;
  for (std::size_t i = 0; i < shards_.size(); ++i) removed += Store::of(shards_[i]).remove(doomed[i]);
  return removed;
}

std::string modelNameOf(const std::string& file) {
  const fs::path path = fs::absolute(file);
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return fs::weakly_canonical(path, ignored).string();
  return (fs::weakly_canonical(path.parent_path(), ignored) / path.filename()).string();
}

}  // namespace pcl_copydetect
