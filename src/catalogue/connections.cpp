#include "catalogue/connections.h"

#include <thread>
#include <utility>

#include "catalogue/rebuild.h"

namespace pcl_copydetect {

namespace fs = std::filesystem;
using Open = Database::Open;

Connections::Connections(const std::optional<fs::path>& file, bool create) {
  std::unique_ptr<Database> first;
  if (file) {
    file_ = fs::absolute(*file);
    name_ = file->string();
    first = open(*file, create);
  } else {
    first = std::make_unique<Database>(file, Open::kOrCreate);
    name_ = first->name();
  }
  writable_ = first->writable();
  if (!file || !first->isCurrent()) {  // it has no name, like the stand-in for a read-only file of format 1
    only_ = std::move(first);
  } else {
    takeBack(std::move(first));
  }
}

Connections::Connections(Database& only)
    : name_(only.name()), writable_(only.writable()), only_(&only, [](Database*) {}) {}

std::unique_ptr<Database> Connections::open(const fs::path& file, bool create) const try {
  auto database = std::make_unique<Database>(file, create ? Open::kOrCreate : Open::kExisting, name_);
  if (database->format() == Database::kFormat) return database;
  database = migrate(file);
  return database ? std::move(database) : std::make_unique<Database>(file, Open::kExisting, name_);
} catch (const LogMissing&) {
  // It was copied while it was being changed. A log that is there but cannot be read may hold the latest changes.
  if (std::error_code ignored;
      fs::exists(file.string() + "-wal", ignored) && !fs::is_empty(file.string() + "-wal", ignored))
    throw;
  return std::make_unique<Database>(file, Open::kFrozen, name_);
}

std::shared_ptr<void> Connections::beginJob() {
  const std::lock_guard lock(mutex_);
  ++jobs_;
  return {this, [](Connections* self) { self->endJob(); }};
}

void Connections::endJob() {
  std::unique_lock lock(mutex_);
  if (--jobs_ > 0) return;
  std::erase_if(idle_, [](const auto& database) { return database->usesLog(); });
  if (!writer_ || writer_->endLog()) return;
  // Another process is reading. It may lack the right to end the log itself, so it is given a moment.
  const Lease writer = std::exchange(writer_, nullptr);
  lock.unlock();
  for (int tries = 0; tries < 5 && !writer->endLog(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
}

Connections::Lease Connections::reader() {
  if (only_) return only_;
  std::unique_ptr<Database> database;
  for (const std::lock_guard lock(mutex_); !database && !idle_.empty(); idle_.pop_back()) {
    if (idle_.back()->isCurrent()) database = std::move(idle_.back());
  }
  if (!database) database = open(file_, false);
  return {database.release(), [this](Database* own) { takeBack(std::unique_ptr<Database>(own)); }};
}

void Connections::takeBack(std::unique_ptr<Database> database) {
  const std::lock_guard lock(mutex_);
  if (jobs_ > 0 || !database->usesLog()) idle_.push_back(std::move(database));
}

Connections::Lease Connections::writer() {
  if (only_) return only_;
  std::unique_lock lock(mutex_);
  if (!writer_ || !writer_->isCurrent()) writer_ = open(file_, false);
  Lease writer = writer_;
  lock.unlock();
  writer->startLog();
  return writer;
}

}  // namespace pcl_copydetect
