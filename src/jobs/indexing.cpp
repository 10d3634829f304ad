#include <pcl_copydetect/error.h>
#include <pcl_copydetect/indexing.h>

#include "base/bytes.h"
#include "catalogue/rebuild.h"
#include "jobs/pruning.h"
#include "jobs/stamps.h"
#include "jobs/updating.h"

namespace pcl_copydetect {
namespace {

/// Puts the sources of the models that were lost among `files`.
void repair(const std::string& shard, const IndexOptions& options, std::vector<ModelFile>& files) {
  constexpr std::uintmax_t kBytesPerFile = 2U << 20U, kLeastFiles = 16;
  std::error_code ignored;
  const std::optional<Repair> done =
      repairIfDamaged(shard, options.repair || std::filesystem::file_size(shard, ignored) <
                                                   kBytesPerFile * (kLeastFiles + files.size()));
  if (!done) return;
  if (options.notify) {
    options.notify(shard + ": was damaged, and has been rebuilt" +
                   (done->kept_as.empty() ? "" : "; the damaged file is kept as " + done->kept_as));
  }
  if (done->incomplete)
    options.complain(shard + ": not even its list of models could be read; index all sources again");
  for (const CatalogueEntry& lost : done->lost) {
    const auto named = std::ranges::find(
        files, lost.name, [](const ModelFile& own) { return own.id.empty() ? modelNameOf(own.file.path) : own.id; });
    if (named != files.end()) {
      named->tags.insert_range(lost.tags);
      named->stock = named->stock || lost.stock;
    } else if (lost.file.empty() || isMissing(lost.file)) {
      options.complain(lost.name + ": its stored shape was damaged, and its file is gone");
    } else {
      files.push_back({{lost.file}, lost.name == lost.file ? "" : lost.name, lost.tags, lost.stock});
    }
  }
}

IndexCounts totalOf(Cluster& cluster, const IndexCounts& own) {
  IndexCounts total;
  for (const std::string& bytes : cluster.exchange(toBytes(own))) {
    const auto part = fromBytes<IndexCounts>(bytes);
    for (const auto count : {&IndexCounts::added, &IndexCounts::replaced, &IndexCounts::unchanged, &IndexCounts::failed,
                             &IndexCounts::moved, &IndexCounts::retagged, &IndexCounts::removed})
      total.*count += part.*count;
  }
  return total;
}

}  // namespace

IndexCounts indexFiles(const std::string& catalogue, std::vector<ModelFile> files, const IndexOptions& options) {
  if (!options.complain) {
    IndexOptions strict = options;
    strict.complain = [](const std::string& message) { throw Error(message); };
    return indexFiles(catalogue, std::move(files), strict);
  }
  Cluster& cluster = *options.cluster;
  const Shards shards(catalogue, cluster, options.open,
                      [&](const std::string& shard) { repair(shard, options, files); });
  const std::vector<MissingModel> missing = missingModels(shards, options.prune);
  IndexCounts counts = updateModels(shards, files, options.complain, options.progress);
  cluster.exchange("");  // another rank may yet find that a missing file has moved
  counts.removed = prune(shards, missing, options.complain);
  return totalOf(cluster, counts);
}

}  // namespace pcl_copydetect
