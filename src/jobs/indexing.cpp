#include "jobs/indexing.h"

#include <fmt/format.h>
#include <pcl_copydetect/io.h>
#include <sys/stat.h>

#include <chrono>
#include <utility>

#include "base/naming.h"
#include "catalogue/store.h"
#include "jobs/batch.h"
#include "read/file_bytes.h"

namespace pcl_copydetect {
namespace {

using Clock = std::chrono::steady_clock;

struct Task {
  FoundFile file;
  std::string name, stamp;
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

/// Nothing if only the file's dates have changed.
std::optional<Record> prepare(const Task& task) {
  const std::string& path = task.file.path;
  if (task.stored && task.stored->sha256 == withName(path, [&] { return sha256Hex(FileBytes(path).view()); })) {
    return std::nullopt;
  }
  const Geometry geometry = readGeometry(path);
  return withName(path, [&] { return Record(task.name, geometry, task.stamp); });
}

}  // namespace

std::string stampOf(const std::string& file) {
  struct stat facts {};
  if (stat(file.c_str(), &facts) != 0) return "";
  return fmt::format("{} {}.{} {}.{}", facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec,
                     facts.st_ctim.tv_nsec);
}

IndexCounts indexFiles(Shards& shards, const std::vector<FoundFile>& files, const Complaint& complain,
                       const Progress& progress) {
  IndexCounts counts;
  std::vector<std::pair<Catalogue*, Task>> tasks;
  for (const FoundFile& file : files) {
    const std::string name = modelNameOf(file.path);
    Catalogue* home = shards.home(name);
    if (home == nullptr) continue;
    Task task{file, name, stampOf(file.path), home->store().find(name)};
    if (task.stored && task.stored->stamp == task.stamp) {
      ++counts.unchanged;
    } else {
      tasks.emplace_back(home, std::move(task));
    }
  }
  std::map<Catalogue*, Saver> savers;
  const auto work = [&](std::size_t i) {
    return unlessDoubtful(tasks[i].second.file, [&] { return prepare(tasks[i].second); });
  };
  const auto deliver = [&](std::size_t i, std::optional<std::optional<Record>> record) {
    if (!record) return;
    auto& [home, task] = tasks[i];
    Saver& saver = savers.try_emplace(home, home->store()).first->second;
    ++(!*record ? counts.unchanged : task.stored ? counts.replaced : counts.added);
    if (*record) return saver.add(std::move(**record));
    task.stored->stamp = task.stamp;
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
