#include "catalogue/stored_tree.h"

#include "base/bytes.h"
#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

CodeSet without(CodeSet codes, const ModelSet& removed) {
  const auto is_removed = [&](std::uint64_t label) { return removed.count(modelOf(label)) > 0; };
  if (removed.empty() || std::none_of(codes.labels().begin(), codes.labels().end(), is_removed)) return codes;
  CodeSet kept;
  for (const LabelledCode& entry : codes.entries()) {
    if (!is_removed(entry.label)) kept.add(entry.code, entry.label);
  }
  return kept;
}

}  // namespace

void StoredTree::forget() {
  tree_.reset();
  leaves_.clear();
  codes_held_ = 0;
}

const CodeTree& StoredTree::tree() {
  if (tree_) return *tree_;
  CodeTree loaded;
  auto& rows = database_.query("SELECT cell, centres FROM branches WHERE tree = ? ORDER BY rank", number_);
  while (rows.executeStep()) {
    loaded.add(
        {rows.getColumn(0).getUInt(), fromBytes<std::array<Code, CodeTree::kFanOut>>(blobOf(rows.getColumn(1)))});
  }
  return tree_.emplace(std::move(loaded));
}

std::vector<CodeTree::Cell> StoredTree::filledLeaves() {
  std::vector<CodeTree::Cell> leaves;
  for (auto& rows = database_.query("SELECT DISTINCT cell FROM codes WHERE tree = ?", number_); rows.executeStep();)
    leaves.push_back(rows.getColumn(0).getUInt());
  return leaves;
}

CodeSet StoredTree::read(CodeTree::Cell leaf) {
  // Gathered in room that is already large enough, so that the copy wastes none.
  scratch_.clear();
  auto& rows = database_.query("SELECT block FROM codes WHERE tree = ? AND cell = ? ORDER BY rank", number_, leaf);
  while (rows.executeStep()) scratch_.addBlock(blobOf(rows.getColumn(0)));
  return scratch_;
}

void StoredTree::writeBlocks(CodeTree::Cell leaf, std::size_t first_rank, const CodeSet& codes) {
  for (std::size_t i = 0; i < codes.blocks(); ++i) {
    const std::string block = codes.bytesOfBlock(i);
    database_.execute("REPLACE INTO codes VALUES (?, ?, ?, ?)", number_, leaf, first_rank + i, std::string_view(block));
  }
}

void StoredTree::clear(CodeTree::Cell leaf) {
  database_.execute("DELETE FROM codes WHERE tree = ? AND cell = ?", number_, leaf);
}

std::shared_ptr<const CodeSet> StoredTree::codesOf(CodeTree::Cell leaf, const ModelSet& removed) {
  constexpr std::size_t kMostHeld = 8'000'000;  // about half a gigabyte
  if (const auto held = leaves_.find(leaf); held != leaves_.end()) return held->second;
  auto codes = std::make_shared<CodeSet>(without(read(leaf), removed));
  while (codes_held_ > kMostHeld && !leaves_.empty()) {
    codes_held_ -= leaves_.begin()->second->size();
    leaves_.erase(leaves_.begin());
  }
  codes_held_ += codes->size();
  return leaves_[leaf] = codes;
}

void StoredTree::forEachLeaf(const ModelSet& removed, const std::function<void(std::vector<LabelledCode>)>& visit) {
  for (const CodeTree::Cell leaf : filledLeaves()) visit(without(read(leaf), removed).entries());
}

void StoredTree::sweep(const ModelSet& removed) {
  for (const CodeTree::Cell leaf : filledLeaves()) {
    const CodeSet all = read(leaf), kept = without(all, removed);
    if (kept.size() == all.size()) continue;
    clear(leaf);
    writeBlocks(leaf, 0, kept);
  }
  forget();
}

void StoredTree::insert(const std::vector<LabelledCode>& codes, const ModelSet& removed) {
  std::vector<CodeTree::Cell> cells(codes.size());
  const CodeTree& branches = tree();
  parallelChunks(codes.size(), 512, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) cells[i] = branches.leavesNear(codes[i].code, 1).front();
  });
  leaves_.clear();
  codes_held_ = 0;
  write(codes, cells, removed);
}

void StoredTree::write(const std::vector<LabelledCode>& codes, const std::vector<CodeTree::Cell>& cells,
                       const ModelSet& removed) {
  std::map<CodeTree::Cell, std::vector<LabelledCode>> arrivals;
  for (std::size_t i = 0; i < codes.size(); ++i) arrivals[cells[i]].push_back(codes[i]);
  for (auto& [leaf, added] : arrivals) {
    CodeSet tail;
    std::size_t rank = 0;
    auto& last = database_.query("SELECT rank, block FROM codes WHERE tree = ? AND cell = ? ORDER BY rank DESC LIMIT 1",
                                 number_, leaf);
    if (last.executeStep()) {
      rank = last.getColumn(0).getUInt();
      tail.addBlock(blobOf(last.getColumn(1)));
      last.reset();
    }
    if (rank * kCodesPerBlock + tail.size() + added.size() <= CodeTree::kLeafCapacity) {
      for (const LabelledCode& entry : added) tail.add(entry.code, entry.label);
      writeBlocks(leaf, rank, tail);
      continue;
    }
    const std::vector<LabelledCode> earlier = without(read(leaf), removed).entries();
    added.insert(added.end(), earlier.begin(), earlier.end());
    clear(leaf);
    std::vector<CodeTree::Cell> children(added.size(), leaf);
    if (added.size() > CodeTree::kLeafCapacity) {  // or else removed models have made room
      const CodeTree::Branch branch = tree_->cut(leaf, added, children);
      database_.execute("INSERT INTO branches VALUES (?, ?, ?, ?)", number_, tree_->branches(), leaf,
                        asBlob(branch.centres));
    }
    write(added, children, removed);
  }
}

}  // namespace pcl_copydetect
