#include "shortlist/pairing.h"

#include <map>

#include "base/statistics.h"
#include "shortlist/descriptor_tree.h"

namespace pcl_copydetect {
namespace {

using Index = std::uint32_t;
using Partners = std::vector<Index>;

class ByDescriptor {
 public:
  ByDescriptor(const std::vector<GroupItem>& items, const std::vector<Index>& among, std::size_t form)
      : index_(descriptorsOf(items, among, form)), form_(form) {}

  Partners find(const GroupItem& item, std::size_t count, std::int32_t farthest2 = 6500) const {
    Partners partners;
    const std::vector<DescriptorHit> hits = index_.nearest({item.descriptors[form_]}, count)[0];
    for (const DescriptorHit& hit : hits) {
      if (hit.distance2 < farthest2) partners.push_back(hit.label);
    }
    return partners;
  }

 private:
  static std::vector<LabelledDescriptor> descriptorsOf(const std::vector<GroupItem>& items,
                                                       const std::vector<Index>& among, std::size_t form) {
    std::vector<LabelledDescriptor> descriptors;
    descriptors.reserve(among.size());
    for (const Index i : among) descriptors.push_back({items[i].descriptors[form], i});
    return descriptors;
  }

  DescriptorIndex index_;
  std::size_t form_;
};

class ByFingerprint {
 public:
  ByFingerprint(const std::vector<GroupItem>& items, const std::vector<Index>& among) {
    for (const Index i : among) {
      forEach(items[i].fingerprint, [&](std::uint32_t hash, int) { holders_.emplace_back(hash, i); });
    }
    std::sort(holders_.begin(), holders_.end());
  }

  Partners find(const GroupItem& item, std::size_t count) const {
    // A hash that more have says nothing about any of them.
    constexpr std::ptrdiff_t kMostHolders = 32;
    std::map<Index, int> votes;
    forEach(item.fingerprint, [&](std::uint32_t hash, int weight) {
      auto first = std::lower_bound(holders_.begin(), holders_.end(), std::pair(hash, Index{0}));
      const auto last = std::upper_bound(first, holders_.end(), std::pair(hash, UINT32_MAX));
      for (; first != last && last - first <= kMostHolders; ++first) votes[first->second] += weight;
    });
    Partners partners;
    std::vector<int> totals;
    for (const auto& [other, total] : votes) {
      if (total < kEnough) continue;
      partners.push_back(other);
      totals.push_back(total);
    }
    return reordered(partners, bestOf(totals, count));
  }

 private:
  /// One triangle may be alike by chance.
  static constexpr int kEnough = 2;

  template <typename Visit>
  static void forEach(const Fingerprint& fingerprint, const Visit& visit) {
    if (fingerprint.connectivity != 0) visit(fingerprint.connectivity, kEnough);
    for (const std::uint32_t hash : fingerprint.triangles) {
      if (hash != 0) visit(hash, 1);
    }
  }

  std::vector<std::pair<std::uint32_t, Index>> holders_;
};

}  // namespace

bool mayBeReproportioned(const GroupItem& a, const GroupItem& b) {
  // A copy is stretched by a third at most, which is far less than kUsualStretch2 allows for.
  constexpr std::int32_t kSlightStretch2 = 1500;
  const auto is_shared = [&](std::uint32_t hash) {
    return hash != 0 && (hash == b.fingerprint.connectivity || std::ranges::contains(b.fingerprint.triangles, hash));
  };
  return distance2(a.descriptors[0], b.descriptors[0]) < kSlightStretch2 ||
         distance2(a.descriptors[1], b.descriptors[1]) < kSlightStretch2 || is_shared(a.fingerprint.connectivity) ||
         std::ranges::any_of(a.fingerprint.triangles, is_shared);
}

std::vector<ItemPair> likelyPairs(const std::vector<GroupItem>& items, const std::vector<Index>& active,
                                  const std::vector<Index>& among, std::size_t count) {
  std::vector<ItemPair> pairs;
  const auto pair_by = [&](const auto& index) {
    std::vector<Partners> partners(active.size());
    parallelFor(active.size(), [&](std::size_t i) { partners[i] = index.find(items[active[i]], count + 1); });
    for (std::size_t i = 0; i < active.size(); ++i) {
      for (const Index other : partners[i]) pairs.emplace_back(std::minmax(active[i], other));
    }
  };
  for (std::size_t form = 0; form < std::tuple_size_v<GlobalDescriptors>; ++form)
    pair_by(ByDescriptor(items, among, form));
  pair_by(ByFingerprint(items, among));
  return pairs;
}

std::vector<Index> lookAlikes(const std::vector<GroupItem>& items, const std::vector<Index>& among) {
  // Other samples of one surface give a slightly different descriptor.
  constexpr std::int32_t kResampled2 = 3 * kAlikeDescriptors2;
  const ByDescriptor index(items, among, 0);
  std::map<std::uint32_t, std::size_t> holders;
  for (const Index i : among) ++holders[items[i].fingerprint.connectivity];
  std::vector<Index> alike = among;
  parallelFor(alike.size(), [&](std::size_t i) {
    const GroupItem& item = items[alike[i]];
    const bool shares_triangles = item.fingerprint.connectivity != 0 && holders.at(item.fingerprint.connectivity) > 1;
    if (!shares_triangles && index.find(item, 2, kResampled2).size() < 2) alike[i] = UINT32_MAX;
  });
  std::erase(alike, UINT32_MAX);
  return alike;
}

}  // namespace pcl_copydetect
