#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "describe/code_kernels.h"

namespace pcl_copydetect {

std::int32_t distance2(const Code& a, const Code& b);

/// The lane must be empty.
void setLane(CodeBlock& block, std::size_t lane, const Code& code);

struct LabelledCode {
  Code code;
  std::uint64_t label;
};

struct CodeHit {
  std::int32_t distance2;
  std::uint64_t label;

  bool operator<(const CodeHit& other) const {
    return distance2 != other.distance2 ? distance2 < other.distance2 : label < other.label;
  }
};

/// Labelled codes, searched by brute force.
class CodeSet {
 public:
  void add(const Code& code, std::uint64_t label);
  void clear() {
    blocks_.clear();
    labels_.clear();
  }
  std::size_t size() const { return labels_.size(); }
  const std::vector<std::uint64_t>& labels() const { return labels_; }
  std::vector<LabelledCode> entries() const;

  /// A block of codes with its labels, as catalogues store it. Only the last may be short.
  std::size_t blocks() const { return blocks_.size(); }
  std::string bytesOfBlock(std::size_t block) const;
  void addBlock(std::string_view bytes);

  /// Keeps in `hits`, which is sorted, the `count` nearest of those already there and of this set.
  void improve(const Code& query, std::size_t count, std::vector<CodeHit>& hits) const;

 private:
  std::vector<CodeBlock> blocks_;
  std::vector<std::uint64_t> labels_;
};

}  // namespace pcl_copydetect
