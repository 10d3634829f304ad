#include "catalogue/stored_tree.h"

#include "base/bytes.h"
#include "base/statistics.h"

namespace pcl_copydetect {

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

std::vector<LabelledCode> StoredTree::read(CodeTree::Cell leaf, const ModelSet& removed) {
  std::vector<LabelledCode> codes;
  auto& rows = database_.query("SELECT label, code FROM codes WHERE tree = ? AND cell = ?", number_, leaf);
  while (rows.executeStep()) {
    const auto label = static_cast<std::uint64_t>(rows.getColumn(0).getInt64());
    if (removed.count(modelOf(label)) == 0) codes.push_back({fromBytes<Code>(blobOf(rows.getColumn(1))), label});
  }
  return codes;
}

std::shared_ptr<const CodeSet> StoredTree::codesOf(CodeTree::Cell leaf, const ModelSet& removed) {
  constexpr std::size_t kMostHeld = 4'000'000;  // about half a gigabyte
  if (const auto held = leaves_.find(leaf); held != leaves_.end()) return held->second;
  auto codes = std::make_shared<CodeSet>();
  for (const LabelledCode& entry : read(leaf, removed)) codes->add(entry.code, entry.label);
  while (codes_held_ > kMostHeld && !leaves_.empty()) {
    codes_held_ -= leaves_.begin()->second->size();
    leaves_.erase(leaves_.begin());
  }
  codes_held_ += codes->size();
  return leaves_[leaf] = codes;
}

void StoredTree::forEachLeaf(const ModelSet& removed, const std::function<void(std::vector<LabelledCode>)>& visit) {
  auto& rows = database_.query("SELECT cell FROM leaves WHERE tree = ?", number_);
  while (rows.executeStep()) visit(read(rows.getColumn(0).getUInt(), removed));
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
    const std::size_t size =
        added.size() + database_.number("SELECT size FROM leaves WHERE tree = ? AND cell = ?", number_, leaf);
    if (size <= CodeTree::kLeafCapacity) {
      database_.execute("REPLACE INTO leaves VALUES (?, ?, ?)", number_, leaf, size);
      for (const LabelledCode& entry : added) {
        database_.execute("REPLACE INTO codes VALUES (?, ?, ?, ?)", number_, leaf, entry.label, asBlob(entry.code));
      }
      continue;
    }
    const std::vector<LabelledCode> earlier = read(leaf, removed);
    added.insert(added.end(), earlier.begin(), earlier.end());
    database_.execute("DELETE FROM codes WHERE tree = ? AND cell = ?", number_, leaf);
    database_.execute("DELETE FROM leaves WHERE tree = ? AND cell = ?", number_, leaf);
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
