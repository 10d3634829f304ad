#include "shortlist/grouping.h"

#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <numeric>
#include <set>

namespace pcl_copydetect {
namespace {

using Index = std::uint32_t;

class Grouping {
 public:
  Grouping(const std::vector<GroupItem>& items, const PairJudge& judge)
      : items_(items), judge_(judge), members_(items.size()), links_(items.size()) {
    for (Index i = 0; i < items.size(); ++i) members_[i] = {i};
  }

  /// Members leave the index once grouped, so that the next round sees past them, however large a family is.
  std::vector<Index> run() {
    std::vector<Index> active;
    for (Index i = 0; i < items_.size(); ++i) {
      if (items_[i].seeks) active.push_back(i);
    }
    for (std::size_t round = 0; !active.empty(); ++round) {
      std::vector<Index> among;
      for (Index i = 0; i < items_.size(); ++i) {
        if (isCentre(i) && (items_[i].sought || round > 0)) among.push_back(i);
      }
      std::vector<ItemPair> pairs =
          likelyPairs(items_, active, among, std::size_t{4} << std::min<std::size_t>(round, 12));
      std::vector<ItemPair> deferred = takeRedundant(pairs);
      judgeNew(std::move(pairs));
      active = merge();
      // What is left belongs to crowds that have not become one group after all.
      std::erase_if(deferred, [&](const ItemPair& pair) { return !isCentre(pair.first) || !isCentre(pair.second); });
      if (deferred.empty()) continue;
      judgeNew(std::move(deferred));
      active.append_range(merge());
      std::erase_if(active, [&](Index i) { return !isCentre(i); });
    }
    return centres();
  }

  std::vector<Index> run(const std::vector<ItemPair>& pairs) {
    judgeNew(pairs);
    merge();
    return centres();
  }

 private:
  std::vector<Index> centres() const {
    std::vector<Index> centres(items_.size());
    for (Index centre = 0; centre < items_.size(); ++centre) {
      for (const Index member : members_[centre]) centres[member] = centre;
    }
    return centres;
  }

  bool isCentre(Index i) const { return !members_[i].empty(); }

  void judgeNew(std::vector<ItemPair> pairs) {
    const auto known = [&](const ItemPair& pair) { return pair.first == pair.second || !judged_.insert(pair).second; };
    pairs.erase(std::remove_if(pairs.begin(), pairs.end(), known), pairs.end());
    std::sort(pairs.begin(), pairs.end());
    const std::vector<float> scores = judge_(pairs);
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (scores[i] > 0) links_[pairs[i].first][pairs[i].second] = links_[pairs[i].second][pairs[i].first] = scores[i];
    }
  }

  /// A crowd of items that are all alike is probably one family. Each member is then judged against the centre anyway,
  /// so only enough pairs to hold the crowd together stay in `pairs`. Returns the others.
  std::vector<ItemPair> takeRedundant(std::vector<ItemPair>& pairs) const {
    constexpr std::size_t kCrowd = 16;
    boost::disjoint_sets_with_storage<> crowds(items_.size());
    std::vector<ItemPair> spanning, others;
    for (const auto& [a, b] : pairs) {
      const bool joins = areAlike(items_[a], items_[b]) && crowds.find_set(a) != crowds.find_set(b);
      if (joins) crowds.union_set(a, b);
      (joins ? spanning : others).emplace_back(a, b);
    }
    std::vector<std::size_t> sizes(items_.size());
    for (Index i = 0; i < items_.size(); ++i) ++sizes[crowds.find_set(i)];
    pairs = std::move(spanning);
    std::vector<ItemPair> redundant;
    for (const auto& [a, b] : others) {
      const std::size_t crowd = crowds.find_set(a);
      (crowd == crowds.find_set(b) && sizes[crowd] >= kCrowd ? redundant : pairs).emplace_back(a, b);
    }
    return redundant;
  }

  /// The open centres that links lead to from `start`, the best first.
  std::vector<Index> family(Index start, std::vector<bool>& unseen) const {
    std::vector<Index> family{start};
    unseen[start] = false;
    for (std::size_t i = 0; i < family.size(); ++i) {
      for (const auto& [other, score] : links_[family[i]]) {
        if (unseen[other]) family.push_back(other);
        unseen[other] = false;
      }
    }
    const auto merit = [&](Index i) {
      float total = 0;
      for (const auto& [other, score] : links_[i]) total += score;
      return std::tuple(members_[i].size(), std::lround(20 * total), !items_[i].seeks, items_[i].files,
                        items_[i].detail, ~i);
    };
    std::iter_swap(family.begin(), std::max_element(family.begin(), family.end(),
                                                    [&](Index a, Index b) { return merit(a) < merit(b); }));
    return family;
  }

  /// Returns the centres whose groups have grown.
  std::vector<Index> merge() {
    std::set<Index> grown;
    std::vector<bool> open(items_.size());
    for (Index i = 0; i < items_.size(); ++i) open[i] = isCentre(i) && !links_[i].empty();
    while (std::find(open.begin(), open.end(), true) != open.end()) {
      std::vector<std::vector<Index>> families;
      std::vector<ItemPair> pairs;
      std::vector<bool> unseen = open;
      for (Index i = 0; i < items_.size(); ++i) {
        if (!unseen[i]) continue;
        const std::vector<Index>& centres = families.emplace_back(family(i, unseen));
        for (const Index other : centres) {
          for (const Index member : members_[other]) pairs.emplace_back(std::minmax(centres[0], member));
        }
      }
      judgeNew(std::move(pairs));
      for (const std::vector<Index>& centres : families) {
        const Index centre = centres[0];
        open[centre] = false;
        for (const Index other : centres) {
          const auto linked = [&](Index member) { return links_[centre].count(member) > 0; };
          if (other == centre || !std::all_of(members_[other].begin(), members_[other].end(), linked)) continue;
          members_[centre].insert(members_[centre].end(), members_[other].begin(), members_[other].end());
          members_[other].clear();
          open[other] = false;
          grown.insert(centre);
        }
      }
    }
    return {grown.begin(), grown.end()};
  }

  const std::vector<GroupItem>& items_;
  const PairJudge& judge_;
  std::vector<std::vector<Index>> members_;  ///< by centre
  std::vector<std::map<Index, float>> links_;
  std::set<ItemPair> judged_;
};

}  // namespace

std::vector<std::uint32_t> groupAroundCentres(const std::vector<GroupItem>& items, const PairJudge& judge) {
  return Grouping(items, judge).run();
}

std::vector<std::uint32_t> groupAroundCentres(const std::vector<GroupItem>& items, const std::vector<ItemPair>& pairs,
                                              const PairJudge& judge) {
  return Grouping(items, judge).run(pairs);
}

}  // namespace pcl_copydetect
