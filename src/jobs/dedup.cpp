#include "jobs/dedup.h"

#include <unordered_map>

#include <pcl_copydetect/batch.h>
#include "catalogue/store.h"
#include "describe/shape_cache.h"
#include "jobs/sharing.h"
#include "jobs/stamps.h"
#include "jobs/updating.h"
#include "judge/comparison.h"
#include "shortlist/grouping.h"

namespace pcl_copydetect {
namespace {

class Dedup {
 public:
  Dedup(const DedupJob& job, Cluster& cluster, const Complaint& complain, const Progress& progress)
      : job_(job), cluster_(cluster), complain_(complain), progress_(progress) {
    // A file that is in both sets, as when one folder is inside the other, belongs to the smaller.
    const std::vector<FoundFile> none;
    const std::vector<FoundFile>& others = job.against ? *job.against : none;
    const bool others_first = others.size() <= job.files.size();
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> seen;
    for (const bool other : {others_first, !others_first}) {
      for (const FoundFile& file : other ? others : job.files) {
        const std::size_t first =
            job.against ? seen.try_emplace(identityOf(file.path), files_.size()).first->second : files_.size();
        if (first < files_.size()) {
          if (job.on_linked && modelNameOf(file.path) != modelNameOf(files_[first].path))
            job.on_linked(files_[first].path, file.path);
          continue;
        }
        files_.push_back(file);
        is_other_.push_back(other);
      }
    }
  }

  std::vector<DuplicateGroup> run() {
    describeFiles();
    if (items_.empty() && !files_.empty() && cluster_.leads()) complain_("no file could be judged");
    const std::vector<std::uint32_t> centres =
        groupAroundCentres(items_, [&](const auto& pairs) { return judge(pairs); });
    std::map<std::uint32_t, std::vector<std::uint32_t>> members;
    for (std::uint32_t i = 0; i < centres.size(); ++i) members[centres[i]].push_back(i);
    std::vector<DuplicateGroup> groups;
    for (const auto& [centre, items] : members) {
      DuplicateGroup group{pathOf(centre), {}};
      std::array<bool, 2> has_set{};
      for (const std::uint32_t item : items) {
        for (const std::uint32_t file : files_of_[item]) {
          has_set[is_other_[file] ? 1 : 0] = true;
          if (file != files_of_[centre][0]) group.copies.push_back({files_[file].path, matchOf(centre, item)});
        }
      }
      if (!group.copies.empty() && (!job_.against || (has_set[0] && has_set[1]))) groups.push_back(std::move(group));
    }
    return groups;
  }

 private:
  ShapeCache::Shared shapeOf(const std::string& file) {
    return shapes_.get(file, [&] { return readShape({file}); });
  }

  const std::string& pathOf(std::uint32_t item) const { return files_[files_of_[item][0]].path; }

  Match matchOf(std::uint32_t centre, std::uint32_t item) const {
    if (centre == item) return identicalFiles();
    const Match& match = copies_.at(std::minmax(centre, item));
    return centre < item ? match : swapped(match);
  }

  ByteWriter describeOwnFiles() {
    ByteWriter writer;
    if (job_.catalogue != nullptr) {
      std::vector<ModelFile> sources;
      for (const FoundFile& file : files_) sources.push_back({file});
      updateModels(*job_.catalogue, sources, complain_, progress_);
      for (std::size_t i = 0; i < files_.size(); ++i) {
        const std::string name = nameFor(*job_.catalogue, files_[i].path);
        const std::optional<StoredModel> model =
            job_.catalogue->owns(name) ? storeOf(job_.catalogue->home(name)).find(name) : std::nullopt;
        if (model && isUpToDate(model->file, model->stamp))
          writer(i, model->sha256, model->descriptors, model->fingerprint, model->triangles);
      }
      return writer;
    }
    const auto work = [&](std::size_t i) -> std::string {
      const auto shape =
          cluster_.owns(i) ? unlessDoubtful(files_[i], [&] { return shapeOf(files_[i].path); }) : std::nullopt;
      if (!shape) return "";
      const Described& own = (*shape)->whole();
      return toBytes(i, (*shape)->origin().sha256, GlobalDescriptors{own.global(), squeezedDescriptor(own)},
                     fingerprintOf(own), own.triangles().size());
    };
    runBatch(
        files_.size(), work, [&](std::size_t, const std::string& bytes) { writer.bytes += bytes; }, complain_,
        progress_);
    return writer;
  }

  /// Files of identical bytes become one item.
  void describeFiles() {
    std::vector<std::pair<std::string, GroupItem>> described(files_.size());
    readAll(cluster_, describeOwnFiles(), [&](ByteReader& reader) {
      std::size_t i = 0;
      reader(i);
      auto& [sha256, item] = described[i];
      reader(sha256, item.descriptors, item.fingerprint, item.detail);
    });
    std::unordered_map<std::string_view, std::size_t> by_hash;
    for (std::uint32_t i = 0; i < files_.size(); ++i) {
      if (described[i].first.empty()) continue;
      const auto [place, is_new] = by_hash.try_emplace(described[i].first, items_.size());
      if (is_new) items_.push_back(described[i].second);
      files_of_.resize(items_.size());
      files_of_[place->second].push_back(i);
      items_[place->second].seeks |= !is_other_[i];
      items_[place->second].sought |= is_other_[i] || !job_.against;
    }
  }

  std::vector<float> judge(const std::vector<ItemPair>& pairs) {
    const std::vector<std::uint32_t> order = neighbourlyOrder(pairs);
    const std::size_t first = order.size() * cluster_.rank() / cluster_.size();
    const std::size_t count = order.size() * (cluster_.rank() + 1) / cluster_.size() - first;
    ByteWriter writer;
    const auto work = [&](std::size_t i) {
      const auto& [model, query] = pairs[order[first + i]];
      const bool alike = distance2(items_[model].descriptors[0], items_[query].descriptors[0]) < kAlikeDescriptors2;
      return compare(*shapeOf(pathOf(model)), *shapeOf(pathOf(query)), alike ? Effort::kEverything : Effort::kParts);
    };
    const auto deliver = [&](std::size_t i, const Match& match) {
      if (match.verdict != Verdict::kCopy) return;
      writer(order[first + i]);
      streamMatch(writer, match);
    };
    runBatch(count, work, deliver, complain_, progress_);
    std::vector<float> scores(pairs.size());
    readAll(cluster_, std::move(writer), [&](ByteReader& reader) {
      std::uint32_t i = 0;
      reader(i);
      Match& match = copies_[pairs[i]];
      streamMatch(reader, match);
      scores[i] = static_cast<float>(match.score);
    });
    return scores;
  }

  /// Pairs of like shapes next to each other, so that a file is still in the cache when it is wanted again.
  std::vector<std::uint32_t> neighbourlyOrder(const std::vector<ItemPair>& pairs) const {
    std::vector<Eigen::Matrix<float, 6, 1>> places;
    for (const ItemPair& pair : pairs) {
      places.emplace_back(Eigen::Matrix<std::int8_t, 6, 1>(items_[pair.first].descriptors[0].data()).cast<float>());
    }
    return kdOrder(places, 1);
  }

  const DedupJob& job_;
  Cluster& cluster_;
  const Complaint& complain_;
  const Progress& progress_;
  std::vector<FoundFile> files_;
  std::vector<bool> is_other_;
  std::vector<GroupItem> items_;
  std::vector<std::vector<std::uint32_t>> files_of_;  ///< each item's files
  std::map<ItemPair, Match> copies_;
  ShapeCache shapes_{500'000'000};
};

}  // namespace

std::vector<DuplicateGroup> findDuplicates(const DedupJob& job, Cluster& cluster, const Complaint& complain,
                                           const Progress& progress) {
  return Dedup(job, cluster, complain, progress).run();
}

}  // namespace pcl_copydetect
