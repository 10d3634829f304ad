#include "shortlist/descriptor_tree.h"

#include <algorithm>

#include "base/random.h"

namespace pcl_copydetect {
namespace {

using Distances = std::array<std::int32_t, DescriptorTree::kFanOut>;

DescriptorBlock blockOf(const std::array<Descriptor, DescriptorTree::kFanOut>& centres) {
  DescriptorBlock block{};
  for (std::size_t i = 0; i < centres.size(); ++i) setLane(block, i, centres[i]);
  return block;
}

/// Descriptors that are all equal would otherwise stay in one child, which would be cut again and again.
void spreadIfCrowded(std::vector<DescriptorTree::Cell>& children) {
  std::array<std::size_t, DescriptorTree::kFanOut> sizes{};
  for (const DescriptorTree::Cell child : children) ++sizes[child];
  if (*std::max_element(sizes.begin(), sizes.end()) < children.size() * 9 / 10) return;
  for (std::size_t i = 0; i < children.size(); ++i) children[i] = i % DescriptorTree::kFanOut;
}

}  // namespace

void DescriptorTree::add(const Branch& branch) {
  branch_of_.at(branch.cell) = centres_.size();
  centres_.push_back(blockOf(branch.centres));
  branch_of_.resize(branch_of_.size() + kFanOut, kLeaf);
}

DescriptorTree::Branch DescriptorTree::cut(Cell leaf, const std::vector<LabelledDescriptor>& descriptors,
                                           std::vector<Cell>& cells) {
  Branch branch{leaf, {}};
  for (std::size_t i = 0; i < kFanOut; ++i)
    branch.centres[i] = descriptors[scramble(i + 1) % descriptors.size()].descriptor;
  cells.resize(descriptors.size());
  for (int round = 0;; ++round) {
    const DescriptorBlock block = blockOf(branch.centres);
    std::array<std::array<std::int64_t, kDescriptorSize + 1>, kFanOut> sums{};
    for (std::size_t i = 0; i < descriptors.size(); ++i) {
      Distances distances{};
      kernels::descriptorDistances(&block, 1, descriptors[i].descriptor, distances.data());
      cells[i] = std::min_element(distances.begin(), distances.end()) - distances.begin();
      for (std::size_t k = 0; k < kDescriptorSize; ++k) sums[cells[i]][k] += descriptors[i].descriptor[k];
      ++sums[cells[i]].back();
    }
    if (round == 8) break;
    for (std::size_t i = 0; i < kFanOut; ++i) {
      for (std::size_t k = 0; k < kDescriptorSize && sums[i].back() > 0; ++k) {
        branch.centres[i][k] = static_cast<std::int8_t>(sums[i][k] / sums[i].back());
      }
    }
  }
  spreadIfCrowded(cells);
  for (Cell& cell : cells) cell += branch_of_.size();
  add(branch);
  return branch;
}

std::vector<DescriptorTree::Cell> DescriptorTree::leavesNear(const Descriptor& descriptor, std::size_t count) const {
  const std::size_t width = 3 + count / 2;
  // A distance above a cell's number, so that plain numbers sort.
  std::vector<std::uint64_t> leaves, open, next;
  (branch_of_[kRoot] == kLeaf ? leaves : open).push_back(kRoot);
  const auto keep_nearest = [](std::vector<std::uint64_t>& cells, std::size_t most, std::uint64_t cell) {
    if (cells.size() == most && cell > cells.back()) return;
    if (cells.size() < most) cells.push_back(cell);
    auto place = cells.end() - 1;
    for (; place != cells.begin() && cell < place[-1]; --place) *place = place[-1];
    *place = cell;
  };
  while (!open.empty()) {
    for (const std::uint64_t entry : open) {
      const std::uint32_t branch = branch_of_[static_cast<Cell>(entry)];
      Distances distances{};
      kernels::descriptorDistances(&centres_[branch], 1, descriptor, distances.data());
      for (std::size_t i = 0; i < kFanOut; ++i) {
        const std::size_t child = 1 + branch * kFanOut + i;
        const bool is_leaf = branch_of_[child] == kLeaf;
        keep_nearest(is_leaf ? leaves : next, is_leaf ? count : width,
                     static_cast<std::uint64_t>(distances[i]) << 32U | child);
      }
    }
    open.swap(next);
    next.clear();
  }
  return {leaves.begin(), leaves.end()};
}

DescriptorSearch::DescriptorSearch(
    const DescriptorTree& tree, std::vector<Descriptor> queries, std::size_t leaves,
    const std::function<std::shared_ptr<const DescriptorSet>(DescriptorTree::Cell)>& descriptors_of)
    : queries_(std::move(queries)) {
  std::vector<std::pair<DescriptorTree::Cell, std::uint32_t>> wanted;
  for (std::uint32_t i = 0; i < queries_.size(); ++i) {
    for (const DescriptorTree::Cell cell : tree.leavesNear(queries_[i], leaves)) wanted.emplace_back(cell, i);
  }
  // Leaf by leaf, so that each is brought into the cache once.
  std::sort(wanted.begin(), wanted.end());
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (i == 0 || wanted[i].first != wanted[i - 1].first) visits_.push_back({descriptors_of(wanted[i].first), {}});
    visits_.back().queries.push_back(wanted[i].second);
  }
}

std::vector<std::vector<DescriptorHit>> DescriptorSearch::nearest(std::size_t count, const LabelFilter& admits) const {
  std::vector<std::vector<DescriptorHit>> hits(queries_.size());
  for (const Visit& visit : visits_) {
    for (const std::uint32_t query : visit.queries) visit.leaf->improve(queries_[query], count, hits[query], admits);
  }
  return hits;
}

DescriptorIndex::DescriptorIndex(std::vector<LabelledDescriptor> descriptors) {
  std::vector<std::vector<LabelledDescriptor>> contents;
  contents.push_back(std::move(descriptors));
  for (DescriptorTree::Cell cell = 0; cell < contents.size(); ++cell) {
    const std::vector<LabelledDescriptor> own = std::move(contents[cell]);
    leaves_.push_back(std::make_shared<DescriptorSet>());
    if (own.size() <= DescriptorTree::kLeafCapacity) {
      for (const LabelledDescriptor& entry : own) leaves_.back()->add(entry.descriptor, entry.label);
      continue;
    }
    std::vector<DescriptorTree::Cell> cells;
    tree_.cut(cell, own, cells);
    contents.resize(contents.size() + DescriptorTree::kFanOut);
    for (std::size_t i = 0; i < own.size(); ++i) contents[cells[i]].push_back(own[i]);
  }
}

std::vector<std::vector<DescriptorHit>> DescriptorIndex::nearest(std::vector<Descriptor> queries, std::size_t count,
                                                                 std::size_t leaves) const {
  return DescriptorSearch(tree_, std::move(queries), leaves, [&](DescriptorTree::Cell cell) { return leaves_[cell]; })
      .nearest(count);
}

}  // namespace pcl_copydetect
