#pragma once

#include <functional>
#include <memory>

#include "describe/codes.h"

namespace pcl_copydetect {

/// A tree that finds near codes in logarithmic time, and grows without retraining: a full leaf is cut into sixteen by
/// k-means and becomes their parent. Only its branches are held here; whoever owns it keeps the leaves' codes.
class CodeTree {
 public:
  using Cell = std::uint32_t;
  static constexpr Cell kRoot = 0;
  static constexpr std::size_t kLeafCapacity = 768, kFanOut = kCodesPerBlock;

  /// A cut leaf. Its children take the next kFanOut numbers.
  struct Branch {
    Cell cell;
    std::array<Code, kFanOut> centres;
  };

  /// Branches must come in the order in which they were made.
  void add(const Branch& branch);

  std::size_t branches() const { return centres_.size(); }

  /// Cuts a leaf that holds `codes`, and says where each goes.
  Branch cut(Cell leaf, const std::vector<LabelledCode>& codes, std::vector<Cell>& cells);

  /// Up to `count` leaves, nearest first. New codes go into the first.
  std::vector<Cell> leavesNear(const Code& code, std::size_t count) const;

 private:
  static constexpr std::uint32_t kLeaf = UINT32_MAX;

  std::vector<CodeBlock> centres_;               ///< by branch
  std::vector<std::uint32_t> branch_of_{kLeaf};  ///< by cell
};

/// Queries with the leaves nearest to each, fetched and held, so that the tree and its storage are free again.
class CodeSearch {
 public:
  CodeSearch(const CodeTree& tree, std::vector<Code> queries, std::size_t leaves,
             const std::function<std::shared_ptr<const CodeSet>(CodeTree::Cell)>& codes_of);

  /// The `count` nearest codes for each query.
  std::vector<std::vector<CodeHit>> nearest(std::size_t count) const;

 private:
  struct Visit {
    std::shared_ptr<const CodeSet> leaf;
    std::vector<std::uint32_t> queries;
  };
  std::vector<Code> queries_;
  std::vector<Visit> visits_;
};

/// A CodeTree with its leaves in memory.
class CodeIndex {
 public:
  explicit CodeIndex(std::vector<LabelledCode> codes);
  std::vector<CodeHit> nearest(const Code& query, std::size_t count) const;

 private:
  CodeTree tree_;
  std::vector<std::shared_ptr<CodeSet>> leaves_;
};

}  // namespace pcl_copydetect
