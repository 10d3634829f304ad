#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "describe/descriptor_kernels.h"

namespace pcl_copydetect {

std::int32_t distance2(const Descriptor& a, const Descriptor& b);

/// The lane must be empty.
void setLane(DescriptorBlock& block, std::size_t lane, const Descriptor& descriptor);

struct LabelledDescriptor {
  Descriptor descriptor;
  std::uint64_t label;
};

struct DescriptorHit {
  std::int32_t distance2;
  std::uint64_t label;

  bool operator<(const DescriptorHit& other) const {
    return distance2 != other.distance2 ? distance2 < other.distance2 : label < other.label;
  }
};

/// Whether a descriptor with this label may be a hit. An empty one admits all.
using LabelFilter = std::function<bool(std::uint64_t label)>;

/// Labelled descriptors, searched by brute force.
class DescriptorSet {
 public:
  void add(const Descriptor& descriptor, std::uint64_t label);
  void clear() {
    blocks_.clear();
    labels_.clear();
  }
  std::size_t size() const { return labels_.size(); }
  const std::vector<std::uint64_t>& labels() const { return labels_; }
  std::vector<LabelledDescriptor> entries() const;

  /// A block of descriptors with its labels, as catalogues store it. Only the last may be short.
  std::size_t blocks() const { return blocks_.size(); }
  std::string bytesOfBlock(std::size_t block) const;
  void addBlock(std::string_view bytes);

  /// Keeps in `hits`, which is sorted, the `count` nearest of those already there and of this set.
  void improve(const Descriptor& query, std::size_t count, std::vector<DescriptorHit>& hits,
               const LabelFilter& admits = {}) const;

 private:
  std::vector<DescriptorBlock> blocks_;
  std::vector<std::uint64_t> labels_;
};

}  // namespace pcl_copydetect
