#pragma once

#include <memory>
#include <vector>

#include "catalogue/database.h"

namespace pcl_copydetect {

/// A catalogue's connections: one for each thread that reads, and one that writes, so that none waits for another.
/// They follow the file's name. A catalogue in memory has one connection for all.
///
/// Changes go through a write-ahead log, which lasts while any connection has it open. Such connections are therefore
/// kept only during a job, and a catalogue at rest is one plain file.
class Connections {
 public:
  using Lease = std::shared_ptr<Database>;

  /// Without a file, it is held in memory. A file of an older format is upgraded.
  Connections(const std::optional<std::filesystem::path>& file, bool create);
  /// On a database that outlives it.
  explicit Connections(Database& only);

  const std::string& name() const { return name_; }
  bool writable() const { return writable_; }

  /// A job lasts as long as what this returns.
  std::shared_ptr<void> beginJob();

  Lease reader();
  /// Only during a job.
  Lease writer();

  /// Runs work(database) on one unchanging state of the file.
  template <typename Work>
  auto read(const Work& work) {
    const auto attempt = [&](const Lease& database) { return database->read([&] { return work(*database); }); };
    try {
      return attempt(reader());
    } catch (const LogMissing&) {  // a writer is just starting it
      return attempt(open(file_, false));
    }
  }

 private:
  std::unique_ptr<Database> open(const std::filesystem::path& file, bool create) const;
  void takeBack(std::unique_ptr<Database> database);
  void endJob();

  std::filesystem::path file_;
  std::string name_;
  bool writable_ = false;
  std::mutex mutex_;
  Lease only_, writer_;
  std::vector<std::unique_ptr<Database>> idle_;
  std::size_t jobs_ = 0;
};

}  // namespace pcl_copydetect
