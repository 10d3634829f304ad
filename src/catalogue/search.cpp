#include "catalogue/search.h"

#include <set>

#include "catalogue/stock.h"

namespace pcl_copydetect {

std::vector<FoundHit> search(std::span<Store* const> stores, std::span<Store* const> stock, const Assembly& query,
                             const SearchOptions& options) {
  std::vector<FoundHit> hits = findSources(stores, Among::kProtected, query, options);
  if (!hits.empty() && std::ranges::any_of(stock, &Store::hasStock)) {
    const StockInQuery in_query(stock, query, hits, options.progress);
    // Models that hold the same stock shape may have crowded out a true source, so the rest is searched for too.
    if (in_query.any())
      hits = in_query.discount(std::move(hits), in_query.rest() != nullptr
                                                    ? findSources(stores, Among::kProtected, *in_query.rest(), options)
                                                    : std::vector<FoundHit>());
  }
  for (FoundHit& hit : hits) hit.shape.reset();
  return hits;
}

std::size_t keepBest(std::vector<FoundHit>& hits, std::size_t top) {
  std::sort(hits.begin(), hits.end(), [](const Hit& a, const Hit& b) {
    return std::tie(b.score, b.identical_files, a.model) < std::tie(a.score, a.identical_files, b.model);
  });
  std::set<std::pair<std::string, std::string>> seen;
  Covered covered;
  std::vector<FoundHit> first, further;
  for (FoundHit& hit : hits) {
    if (!seen.emplace(hit.model, hit.model_sha256).second) continue;
    const bool is_first = hit.flagged() && isMostlyNew(hit.covered, covered);
    if (is_first) covered |= hit.covered;
    (is_first ? first : further).push_back(std::move(hit));
  }
  hits = std::move(first);
  hits.insert(hits.end(), further.begin(), further.end());
  const auto end = hits.begin() + static_cast<std::ptrdiff_t>(std::min(hits.size(), top));
  const std::size_t cut_off = std::count_if(end, hits.end(), [](const Hit& hit) { return hit.flagged(); });
  hits.erase(end, hits.end());
  return cut_off;
}

}  // namespace pcl_copydetect
