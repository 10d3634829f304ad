#pragma once

#include <unordered_map>

#include "catalogue/record.h"
#include "catalogue/stored_tree.h"

namespace pcl_copydetect {

/// A state of a catalogue's models. The token follows from all changes that led to it.
struct Revision {
  std::int64_t number = 0, token = 0;

  static Revision of(Database& database);
  bool operator==(const Revision&) const = default;
};

/// Notes a change, with a digest of it and the leaves that it touched, so that searches can keep all others.
Revision recordChange(Database& database, std::uint64_t digest, std::vector<std::uint64_t> leaves);

ModelSet removedModels(Database& database);

/// What searches hold in memory of one revision. Any thread may call it, inside a transaction on that revision.
class Snapshot {
 public:
  /// It takes over what is still true of `earlier`, which may be null.
  Snapshot(Database& database, Snapshot* earlier);

  const Revision& revision() const { return revision_; }
  /// Snapshots with the same lineage mean the same shape by a model's id.
  std::size_t lineage() const { return lineage_; }
  std::size_t size() const { return size_; }
  const ModelSet& removed() const { return removed_; }
  const ModelSet& stock() const { return stock_; }

  const DescriptorTree& tree(Database& database, DescriptorIndexKind index);
  std::shared_ptr<const DescriptorSet> leaf(Database& database, DescriptorIndexKind index, DescriptorTree::Cell cell);

 private:
  void drop(std::uint64_t leaf);

  Revision revision_;
  std::size_t lineage_ = 0, size_ = 0;
  ModelSet removed_, stock_;

  std::mutex mutex_;
  std::array<std::shared_ptr<const DescriptorTree>, kIndexCount> trees_;
  std::array<bool, kIndexCount> has_all_branches_{};
  std::unordered_map<std::uint64_t, std::shared_ptr<const DescriptorSet>> leaves_;
  std::size_t descriptors_held_ = 0;
};

}  // namespace pcl_copydetect
