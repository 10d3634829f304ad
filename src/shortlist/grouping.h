#pragma once

#include <functional>
#include <vector>

#include "describe/whole_codes.h"

namespace pcl_copydetect {

struct GroupItem {
  WholeCodes codes;
  /// Of equally good centres, the one with more is chosen.
  std::size_t detail;
  /// Pairs are sought from those that seek among those that are sought. Within one set, all do and are both.
  bool seeks, sought;
};

/// The smaller index first.
using ItemPair = std::pair<std::uint32_t, std::uint32_t>;

/// Gives each pair's score if it is a pair of copies, and otherwise 0.
using PairJudge = std::function<std::vector<float>(const std::vector<ItemPair>&)>;

/// The centre of each item's group. Every item has been judged a copy of its centre itself, so that a chain of small
/// changes joins nothing.
std::vector<std::uint32_t> groupAroundCentres(const std::vector<GroupItem>& items, const PairJudge& judge);

}  // namespace pcl_copydetect
