#pragma once

#include <functional>
#include <vector>

#include "shortlist/pairing.h"

namespace pcl_copydetect {

/// Gives each pair's score if it is a pair of copies, and otherwise 0.
using PairJudge = std::function<std::vector<float>(const std::vector<ItemPair>&)>;

/// The centre of each item's group. Every item has been judged a copy of its centre itself, so that a chain of small
/// changes joins nothing.
std::vector<std::uint32_t> groupAroundCentres(const std::vector<GroupItem>& items, const PairJudge& judge);

/// The same from pairs that were found in another way.
std::vector<std::uint32_t> groupAroundCentres(const std::vector<GroupItem>& items, const std::vector<ItemPair>& pairs,
                                              const PairJudge& judge);

}  // namespace pcl_copydetect
