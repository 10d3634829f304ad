#include <pcl_copydetect/error.h>
#include <pcl_copydetect/indexing.h>

#include "base/bytes.h"
#include "catalogue/rebuild.h"
#include "jobs/pruning.h"
#include "jobs/stamps.h"
#include "jobs/updating.h"

namespace pcl_copydetect {
namespace {

/// Returns the sources of the models that were lost. `files` are those of the job.
std::vector<ModelFile> repair(const std::string& shard, const IndexOptions& options,
                              const std::vector<ModelFile>& files) {
  constexpr std::uintmax_t kBytesPerFile = 2U << 20U, kLeastFiles = 16;
  std::error_code ignored;
  const std::optional<Repair> done =
      repairIfDamaged(shard, options.repair || std::filesystem::file_size(shard, ignored) <
                                                   kBytesPerFile * (kLeastFiles + files.size()));
  if (!done) return {};
  if (options.notify) {
    options.notify(shard + ": was damaged, and has been rebuilt" +
                   (done->kept_as.empty() ? "" : "; the damaged file is kept as " + done->kept_as));
  }
  if (done->incomplete)
    options.complain(shard + ": not even its list of models could be read; index all sources again");
  std::vector<ModelFile> sources;
  for (const CatalogueEntry& lost : done->lost) {
    if (lost.file.empty() || isMissing(lost.file)) {
      options.complain(lost.name + ": its stored shape was damaged, and its file is gone");
    } else {
      const FoundFile file{.path = lost.file, .format = files.empty() ? "" : files[0].file.format};
      sources.push_back({file, lost.name == lost.file ? "" : lost.name, lost.tags, lost.stock});
    }
  }
  return sources;
}

}  // namespace

IndexCounts& IndexCounts::operator+=(const IndexCounts& other) {
  for (const auto count : {&IndexCounts::added, &IndexCounts::replaced, &IndexCounts::unchanged, &IndexCounts::failed,
                           &IndexCounts::moved, &IndexCounts::retagged, &IndexCounts::removed})
    this->*count += other.*count;
  return *this;
}

IndexCounts indexFiles(const std::string& catalogue, const std::vector<ModelFile>& files, const IndexOptions& options) {
  if (!options.complain) {
    IndexOptions strict = options;
    strict.complain = [](const std::string& message) { throw Error(message); };
    return indexFiles(catalogue, files, strict);
  }
  Cluster& cluster = *options.cluster;
  std::vector<ModelFile> lost;
  const Shards shards(catalogue, cluster, options.open,
                      [&](const std::string& shard) { lost.append_range(repair(shard, options, files)); });
  // Only the rank that has repaired a file knows of them, so it reads them all.
  IndexCounts counts = lost.empty() ? IndexCounts() : updateModels(Shards(catalogue), lost, options.complain, {});
  const std::vector<MissingModel> missing = missingModels(shards, options.prune);
  cluster.exchange("");
  counts += updateModels(shards, files, options.complain, options.progress);
  cluster.exchange("");  // another rank may yet find that a missing file has moved
  counts.removed = prune(shards, missing, options.complain);
  IndexCounts total;
  for (const std::string& bytes : cluster.exchange(toBytes(counts))) total += fromBytes<IndexCounts>(bytes);
  return total;
}

}  // namespace pcl_copydetect
