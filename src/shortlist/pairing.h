#pragma once

#include "describe/descriptors.h"
#include "describe/fingerprint.h"
#include "describe/global_descriptors.h"

namespace pcl_copydetect {

struct GroupItem {
  GlobalDescriptors descriptors;
  Fingerprint fingerprint;
  /// Of equally good centres, the one that stands for more files is chosen, and then the one with more detail.
  std::size_t files, detail;
  /// Pairs are sought from those that seek among those that are sought. Within one set, all do and are both.
  bool seeks, sought;
};

inline bool areAlike(const GroupItem& a, const GroupItem& b) {
  return distance2(a.descriptors[0], b.descriptors[0]) < kAlikeDescriptors2;
}

/// Whether they may be whole copies though their proportions differ: stretched, or smoothed but with the same
/// triangles.
bool mayBeReproportioned(const GroupItem& a, const GroupItem& b);

/// The smaller index first.
using ItemPair = std::pair<std::uint32_t, std::uint32_t>;

/// Pairs each of `active` with those of `among` that it may be a whole copy of: up to `count` by each kind of likeness.
/// Pairs may repeat, and an item may be paired with itself.
std::vector<ItemPair> likelyPairs(const std::vector<GroupItem>& items, const std::vector<std::uint32_t>& active,
                                  const std::vector<std::uint32_t>& among, std::size_t count);

/// Those of `among` that are so like another that the two may have the same surface.
std::vector<std::uint32_t> lookAlikes(const std::vector<GroupItem>& items, const std::vector<std::uint32_t>& among);

}  // namespace pcl_copydetect
