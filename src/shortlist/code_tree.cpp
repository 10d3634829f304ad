#include "shortlist/code_tree.h"

#include <algorithm>

#include "base/random.h"

namespace pcl_copydetect {
namespace {

using Distances = std::array<std::int32_t, CodeTree::kFanOut>;

CodeBlock blockOf(const std::array<Code, CodeTree::kFanOut>& centres) {
  CodeBlock block{};
  for (std::size_t i = 0; i < centres.size(); ++i) setLane(block, i, centres[i]);
  return block;
}

/// Codes that are all equal would otherwise stay in one child, which would be cut again and again.
void spreadIfCrowded(std::vector<CodeTree::Cell>& children) {
  std::array<std::size_t, CodeTree::kFanOut> sizes{};
  for (const CodeTree::Cell child : children) ++sizes[child];
  if (*std::max_element(sizes.begin(), sizes.end()) < children.size() * 9 / 10) return;
  for (std::size_t i = 0; i < children.size(); ++i) children[i] = i % CodeTree::kFanOut;
}

}  // namespace

void CodeTree::add(const Branch& branch) {
  branch_of_.at(branch.cell) = centres_.size();
  centres_.push_back(blockOf(branch.centres));
  branch_of_.resize(branch_of_.size() + kFanOut, kLeaf);
}

CodeTree::Branch CodeTree::cut(Cell leaf, const std::vector<LabelledCode>& codes, std::vector<Cell>& cells) {
  Branch branch{leaf, {}};
  for (std::size_t i = 0; i < kFanOut; ++i) branch.centres[i] = codes[scramble(i + 1) % codes.size()].code;
  cells.resize(codes.size());
  for (int round = 0;; ++round) {
    const CodeBlock block = blockOf(branch.centres);
    std::array<std::array<std::int64_t, kCodeSize + 1>, kFanOut> sums{};
    for (std::size_t i = 0; i < codes.size(); ++i) {
      Distances distances{};
      kernels::codeDistances(&block, 1, codes[i].code, distances.data());
      cells[i] = std::min_element(distances.begin(), distances.end()) - distances.begin();
      for (std::size_t k = 0; k < kCodeSize; ++k) sums[cells[i]][k] += codes[i].code[k];
      ++sums[cells[i]].back();
    }
    if (round == 8) break;
    for (std::size_t i = 0; i < kFanOut; ++i) {
      for (std::size_t k = 0; k < kCodeSize && sums[i].back() > 0; ++k) {
        branch.centres[i][k] = static_cast<std::int8_t>(sums[i][k] / sums[i].back());
      }
    }
  }
  spreadIfCrowded(cells);
  for (Cell& cell : cells) cell += branch_of_.size();
  add(branch);
  return branch;
}

std::vector<CodeTree::Cell> CodeTree::leavesNear(const Code& code, std::size_t count) const {
  const std::size_t width = 3 + count / 2;
  // A distance above a cell's number, so that plain numbers sort.
  std::vector<std::uint64_t> leaves, open, next;
  (branch_of_[kRoot] == kLeaf ? leaves : open).push_back(kRoot);
  const auto keep_nearest = [](std::vector<std::uint64_t>& cells, std::size_t most) {
    const auto end = cells.begin() + static_cast<std::ptrdiff_t>(std::min(most, cells.size()));
    std::partial_sort(cells.begin(), end, cells.end());
    cells.erase(end, cells.end());
  };
  while (!open.empty()) {
    for (const std::uint64_t entry : open) {
      const std::uint32_t branch = branch_of_[static_cast<Cell>(entry)];
      Distances distances{};
      kernels::codeDistances(&centres_[branch], 1, code, distances.data());
      for (std::size_t i = 0; i < kFanOut; ++i) {
        const std::size_t child = 1 + branch * kFanOut + i;
        (branch_of_[child] == kLeaf ? leaves : next).push_back(static_cast<std::uint64_t>(distances[i]) << 32U | child);
      }
    }
    keep_nearest(next, width);
    open.swap(next);
    next.clear();
  }
  keep_nearest(leaves, count);
  return {leaves.begin(), leaves.end()};
}

CodeSearch::CodeSearch(const CodeTree& tree, std::vector<Code> queries, std::size_t leaves,
                       const std::function<std::shared_ptr<const CodeSet>(CodeTree::Cell)>& codes_of)
    : queries_(std::move(queries)) {
  std::vector<std::pair<CodeTree::Cell, std::uint32_t>> wanted;
  for (std::uint32_t i = 0; i < queries_.size(); ++i) {
    for (const CodeTree::Cell cell : tree.leavesNear(queries_[i], leaves)) wanted.emplace_back(cell, i);
  }
  // Leaf by leaf, so that each is brought into the cache once.
  std::sort(wanted.begin(), wanted.end());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (i == 0 || wanted[i].first != wanted[i - 1].first) visits_.push_back({codes_of(wanted[i].first), {}});
    visits_.back().queries.push_back(wanted[i].second);
  }
}

std::vector<std::vector<CodeHit>> CodeSearch::nearest(std::size_t count) const {
  std::vector<std::vector<CodeHit>> hits(queries_.size());
  for (const Visit& visit : visits_) {
    for (const std::uint32_t query : visit.queries) visit.leaf->improve(queries_[query], count, hits[query]);
  }
  return hits;
}

CodeIndex::CodeIndex(std::vector<LabelledCode> codes) {
  std::vector<std::vector<LabelledCode>> contents;
  contents.push_back(std::move(codes));
  for (CodeTree::Cell cell = 0; cell < contents.size(); ++cell) {
    const std::vector<LabelledCode> own = std::move(contents[cell]);
    leaves_.push_back(std::make_shared<CodeSet>());
    if (own.size() <= CodeTree::kLeafCapacity) {
      for (const LabelledCode& entry : own) leaves_.back()->add(entry.code, entry.label);
      continue;
    }
    std::vector<CodeTree::Cell> cells;
    tree_.cut(cell, own, cells);
    contents.resize(contents.size() + CodeTree::kFanOut);
    for (std::size_t i = 0; i < own.size(); ++i) contents[cells[i]].push_back(own[i]);
  }
}

std::vector<CodeHit> CodeIndex::nearest(const Code& query, std::size_t count) const {
  return CodeSearch(tree_, {query}, 32, [&](CodeTree::Cell cell) { return leaves_[cell]; }).nearest(count)[0];
}

}  // namespace pcl_copydetect
