#include <pcl_copydetect/shards.h>

#include <fmt/format.h>

#include <fstream>

#include "base/bytes.h"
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

}  // namespace

Shards::Shards(const std::string& name, Cluster& cluster, Catalogue::Open open, const BeforeOpening& before)
    : cluster_(cluster) {
  std::error_code ignored;
  std::size_t count = countShards(name);
  if (count == 0) count = open == Catalogue::Open::kOrCreate && !fs::exists(name, ignored) ? cluster.size() : 1;
  // All go by what the first rank saw, before any of them creates a file.
  shards_.resize(fromBytes<std::size_t>(cluster.exchange(toBytes(count)).front()));
  for (std::size_t i = 0; i < shards_.size(); ++i) {
    if (!isSingleFile() && !cluster.owns(i)) continue;
    const std::string file = isSingleFile() ? name : fmt::format("{}.shard-{}-of-{}", name, i, shards_.size());
    if (before) before(file);
    shards_[i].emplace(file, open);
  }
}

bool Shards::exist(const std::string& name) {
  std::error_code ignored;
  if (!fs::is_regular_file(name, ignored)) return countShards(name) > 0;
  std::string start(15, '\0');
  std::ifstream(name).read(start.data(), static_cast<std::streamsize>(start.size()));
  return start == "SQLite format 3";
}

std::vector<Catalogue*> Shards::own() {
  std::vector<Catalogue*> own;
  for (std::optional<Catalogue>& shard : shards_) {
    if (shard) own.push_back(&*shard);
  }
  return own;
}

Catalogue* Shards::home(const std::string& model) {
  const std::size_t hash = std::stoul(Sha256().add(model).hex().substr(0, 8), nullptr, 16);
  if (isSingleFile()) return cluster_.owns(hash) ? &*shards_[0] : nullptr;
  std::optional<Catalogue>& shard = shards_[hash % shards_.size()];
  return shard ? &*shard : nullptr;
}

std::string modelNameOf(const std::string& file) {
  const fs::path path = fs::absolute(file);
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return fs::weakly_canonical(path, ignored).string();
  return (fs::weakly_canonical(path.parent_path(), ignored) / path.filename()).string();
}

}  // namespace pcl_copydetect
