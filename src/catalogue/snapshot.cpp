#include "catalogue/snapshot.h"

#include <utility>

#include "base/bytes.h"

namespace pcl_copydetect {
namespace {

ModelSet modelsIn(SQLite::Statement& rows) {
  ModelSet models;
  while (rows.executeStep()) models.insert(rows.getColumn(0).getInt64());
  return models;
}

Revision revisionIn(SQLite::Statement& row) {
  return row.executeStep() ? Revision{row.getColumn(0).getInt64(), row.getColumn(1).getInt64()} : Revision();
}

/// Nothing if that revision is too long ago, or was of another catalogue.
std::optional<std::vector<std::uint64_t>> leavesChangedSince(Database& database, const Revision& earlier) {
  auto& rows = database.query("SELECT id, token, leaves FROM changes WHERE id >= ? ORDER BY id", earlier.number);
  if (revisionIn(rows) != earlier) return std::nullopt;
  std::vector<std::uint64_t> leaves;
  while (rows.executeStep()) leaves.append_range(fromBytes<std::vector<std::uint64_t>>(blobOf(rows.getColumn(2))));
  return leaves;
}

}  // namespace

Revision Revision::of(Database& database) {
  return revisionIn(database.query("SELECT id, token FROM changes ORDER BY id DESC LIMIT 1"));
}

Revision recordChange(Database& database, std::uint64_t digest, std::vector<std::uint64_t> leaves) {
  // After so many, hardly a leaf is as it was.
  constexpr std::int64_t kRemembered = 64;
  std::ranges::sort(leaves);
  leaves.erase(std::ranges::unique(leaves).begin(), leaves.end());
  const Revision last = Revision::of(database);
  const Revision next{last.number + 1, static_cast<std::int64_t>(checksumOf(toBytes(last.token), digest))};
  database.execute("INSERT INTO changes VALUES (?, ?, ?)", next.number, next.token, std::string_view(toBytes(leaves)));
  database.execute("DELETE FROM changes WHERE id <= ?", next.number - kRemembered);
  return next;
}

ModelSet removedModels(Database& database) {
  return modelsIn(database.query("SELECT model FROM removed"));
}

Snapshot::Snapshot(Database& database, Snapshot* earlier)
    : revision_(Revision::of(database)),
      size_(database.number("SELECT count(*) FROM models")),
      removed_(removedModels(database)),
      stock_(modelsIn(database.query("SELECT model FROM details WHERE stock"))) {
  if (earlier == nullptr) return;
  const auto changed = leavesChangedSince(database, earlier->revision_);
  lineage_ = earlier->lineage_ + (changed ? 0 : 1);
  if (!changed) return;
  const std::lock_guard lock(earlier->mutex_);
  trees_ = earlier->trees_;
  leaves_ = std::exchange(earlier->leaves_, {});
  descriptors_held_ = std::exchange(earlier->descriptors_held_, 0);
  for (const std::uint64_t leaf : *changed) drop(leaf);
}

void Snapshot::drop(std::uint64_t leaf) {
  if (const auto held = leaves_.extract(leaf)) descriptors_held_ -= held.mapped()->size();
}

const DescriptorTree& Snapshot::tree(Database& database, DescriptorIndexKind index) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const DescriptorTree>& tree = trees_[index];
  if (!has_all_branches_[index] &&
      (!tree ||
       std::cmp_less(tree->branches(), database.number("SELECT max(rank) FROM branches WHERE tree = ?", +index)))) {
    auto grown = tree ? std::make_shared<DescriptorTree>(*tree) : std::make_shared<DescriptorTree>();
    readNewBranches(database, index, *grown);
    tree = std::move(grown);
  }
  has_all_branches_[index] = true;
  return *tree;
}

std::shared_ptr<const DescriptorSet> Snapshot::leaf(Database& database, DescriptorIndexKind index,
                                                    DescriptorTree::Cell cell) {
  constexpr std::size_t kMostHeld = 8'000'000;  // about half a gigabyte
  const std::uint64_t key = keyOfLeaf(index, cell);
  std::unique_lock lock(mutex_);
  if (const auto held = leaves_.find(key); held != leaves_.end()) return held->second;
  lock.unlock();
  auto descriptors = std::make_shared<const DescriptorSet>(readLeaf(database, index, cell));
  lock.lock();
  while (descriptors_held_ > kMostHeld) drop(leaves_.begin()->first);
  if (leaves_.emplace(key, descriptors).second) descriptors_held_ += descriptors->size();
  return descriptors;
}

}  // namespace pcl_copydetect
