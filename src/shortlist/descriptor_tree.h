#pragma once

#include <functional>
#include <memory>

#include "describe/descriptors.h"

namespace pcl_copydetect {

/// A tree that finds near descriptors in logarithmic time, and grows without retraining: a full leaf is cut into
/// sixteen by k-means and becomes their parent. Only its branches are held here; whoever owns it keeps the leaves'
/// descriptors.
class DescriptorTree {
 public:
  using Cell = std::uint32_t;
  static constexpr Cell kRoot = 0;
  static constexpr std::size_t kLeafCapacity = 768, kFanOut = kDescriptorsPerBlock;

  /// A cut leaf. Its children take the next kFanOut numbers.
  struct Branch {
    Cell cell;
    std::array<Descriptor, kFanOut> centres;
  };

  /// Branches must come in the order in which they were made.
  void add(const Branch& branch);

  std::size_t branches() const { return centres_.size(); }

  /// Cuts a leaf that holds `descriptors`, and says where each goes.
  Branch cut(Cell leaf, const std::vector<LabelledDescriptor>& descriptors, std::vector<Cell>& cells);

  /// Up to `count` leaves, nearest first. New descriptors go into the first.
  std::vector<Cell> leavesNear(const Descriptor& descriptor, std::size_t count) const;

 private:
  static constexpr std::uint32_t kLeaf = UINT32_MAX;

  std::vector<DescriptorBlock> centres_;         ///< by branch
  std::vector<std::uint32_t> branch_of_{kLeaf};  ///< by cell
};

/// Queries with the leaves nearest to each, fetched and held, so that the tree and its storage are free again.
class DescriptorSearch {
 public:
  DescriptorSearch(const DescriptorTree& tree, std::vector<Descriptor> queries, std::size_t leaves,
                   const std::function<std::shared_ptr<const DescriptorSet>(DescriptorTree::Cell)>& descriptors_of);

  /// The `count` nearest descriptors for each query.
  std::vector<std::vector<DescriptorHit>> nearest(std::size_t count, const LabelFilter& admits = {}) const;

 private:
  struct Visit {
    std::shared_ptr<const DescriptorSet> leaf;
    std::vector<std::uint32_t> queries;
  };
  std::vector<Descriptor> queries_;
  std::vector<Visit> visits_;
};

/// A DescriptorTree with its leaves in memory.
class DescriptorIndex {
 public:
  explicit DescriptorIndex(std::vector<LabelledDescriptor> descriptors);
  /// The `count` nearest for each query, among those of its nearest `leaves`.
  std::vector<std::vector<DescriptorHit>> nearest(std::vector<Descriptor> queries, std::size_t count,
                                                  std::size_t leaves = 32) const;

 private:
  DescriptorTree tree_;
  std::vector<std::shared_ptr<DescriptorSet>> leaves_;
};

}  // namespace pcl_copydetect
