#pragma once

#include <unordered_map>
#include <unordered_set>

#include "catalogue/database.h"
#include "shortlist/code_tree.h"
#include "shortlist/votes.h"

namespace pcl_copydetect {

using ModelSet = std::unordered_set<ModelId>;

/// A CodeTree whose leaves are rows of a catalogue, read when first needed. All calls are made inside a transaction.
class StoredTree {
 public:
  StoredTree(Database& database, int number) : database_(database), number_(number) {}

  /// Drops what is held in memory, after the file has changed.
  void forget();

  void insert(const std::vector<LabelledCode>& codes, const ModelSet& removed);

  /// Deletes the codes of removed models.
  void sweep(const ModelSet& removed);

  /// The branches as they are now. They stay valid while the transaction lasts.
  const CodeTree& tree();

  /// A leaf's codes, without those of removed models.
  std::shared_ptr<const CodeSet> codesOf(CodeTree::Cell leaf, const ModelSet& removed);

  /// Calls `visit` with every code, a leaf at a time.
  void forEachLeaf(const ModelSet& removed, const std::function<void(std::vector<LabelledCode>)>& visit);

 private:
  std::vector<CodeTree::Cell> filledLeaves();
  CodeSet read(CodeTree::Cell leaf);
  void writeBlocks(CodeTree::Cell leaf, std::size_t first_rank, const CodeSet& codes);
  void clear(CodeTree::Cell leaf);
  void write(const std::vector<LabelledCode>& codes, const std::vector<CodeTree::Cell>& cells, const ModelSet& removed);

  Database& database_;
  int number_;
  std::optional<CodeTree> tree_;
  std::unordered_map<CodeTree::Cell, std::shared_ptr<const CodeSet>> leaves_;
  std::size_t codes_held_ = 0;
  CodeSet scratch_;
};

}  // namespace pcl_copydetect
