#include "jobs/indexing.h"

#include <chrono>
#include <sstream>
#include <utility>

#include <pcl_copydetect/batch.h>
#include "base/naming.h"
#include "catalogue/store.h"
#include "read/archives.h"
#include "read/file_bytes.h"
#include "read/read.h"

namespace pcl_copydetect {
namespace {

using Clock = std::chrono::steady_clock;

struct Task {
  FoundFile file;
  std::string name;
  std::optional<StoredModel> stored;
};

/// Collects results, and saves them every so often. Each save rewrites pages all over the indexes, so that large
/// saves are cheaper by the model; the first are small, so that little is lost early on.
class Saver {
 public:
  explicit Saver(Store& store) : store_(store) {}

  void add(Record record) {
    bytes_ += record.packed.size();
    records_.push_back(std::move(record));
    if (records_.size() >= std::min<std::size_t>(8 + saved_, 1024) || bytes_ > 100'000'000 ||
        Clock::now() - last_ > std::chrono::seconds(10)) {
      flush();
    }
  }
  void restamp(StoredModel model) { restamped_.push_back(std::move(model)); }

  void flush() {
    saved_ += records_.size();
    bytes_ = 0;
    store_.save(std::exchange(records_, {}));
    store_.restamp(std::exchange(restamped_, {}));
    last_ = Clock::now();
  }

 private:
  Store& store_;
  std::vector<Record> records_;
  std::vector<StoredModel> restamped_;
  std::size_t saved_ = 0, bytes_ = 0;
  Clock::time_point last_ = Clock::now();
};

/// A file's own stamp, and then each companion's name and stamp, with a null after each. A member of an archive has
/// the archive's.
std::string stampWith(const std::string& own_stamp, const std::filesystem::path& file,
                      const std::vector<std::string>& companions) {
  std::string stamp = own_stamp + '\0';
  for (const std::string& name : companions)
    stamp += name + '\0' + stampOf(containerOf(file.parent_path() / name)) + '\0';
  return stamp;
}

struct Prepared {
  std::string stamp;
  /// Nothing if only the file's dates have changed.
  std::optional<Record> record;
};

Prepared prepare(const Task& task) {
  const std::string& path = task.file.path;
  const std::string own_stamp = stampOf(containerOf(path));  // first, so that a change meanwhile is seen next time
  const Reading reading = readWithCompanions(path);
  const std::string stamp = stampWith(own_stamp, path, reading.companions);
  const Origin origin = Origin::of(reading.geometry);
  if (task.stored && task.stored->sha256 == origin.sha256 && task.stored->checksum == origin.checksum)
    return {stamp, {}};
  return {stamp, withName(path, [&] { return Record(task.name, reading.geometry, stamp); })};
}

}  // namespace

bool isUpToDate(const std::string& file, const std::string& stamp) {
  std::vector<std::string> companions;
  std::istringstream parts(stamp);
  for (std::string part; std::getline(parts, part, '\0') && std::getline(parts, part, '\0');)
    companions.push_back(part);
  return stamp == stampWith(stampOf(containerOf(file)), file, companions);
}

IndexCounts indexFiles(Shards& shards, const std::vector<FoundFile>& files, const Complaint& complain,
                       const Progress& progress) {
  IndexCounts counts;
  std::vector<std::pair<Catalogue*, Task>> tasks;
  for (const FoundFile& file : files) {
    const std::string name = modelNameOf(file.path);
    Catalogue* home = shards.home(name);
    if (home == nullptr) continue;
    Task task{file, name, storeOf(*home).find(name)};
    if (task.stored && isUpToDate(file.path, task.stored->stamp)) {
      ++counts.unchanged;
    } else {
      tasks.emplace_back(home, std::move(task));
    }
  }
  std::map<Catalogue*, Saver> savers;
  const auto work = [&](std::size_t i) {
    return unlessDoubtful(tasks[i].second.file, [&] { return prepare(tasks[i].second); });
  };
  const auto deliver = [&](std::size_t i, std::optional<Prepared> prepared) {
    if (!prepared) return;
    auto& [home, task] = tasks[i];
    Saver& saver = savers.try_emplace(home, storeOf(*home)).first->second;
    ++(!prepared->record ? counts.unchanged : task.stored ? counts.replaced : counts.added);
    if (prepared->record) return saver.add(std::move(*prepared->record));
    task.stored->stamp = prepared->stamp;
    saver.restamp(std::move(*task.stored));
  };
  const auto fail = [&](const std::string& message) {
    ++counts.failed;
    complain(message);
  };
  runBatch(tasks.size(), work, deliver, fail, progress);
  for (auto& [home, saver] : savers) saver.flush();
  return counts;
}

}  // namespace pcl_copydetect
