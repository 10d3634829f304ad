#pragma once

#include "catalogue/sources.h"

namespace pcl_copydetect {

/// The sources of a query in `stores`, for which there is evidence apart from any stock shape of `stock`.
std::vector<FoundHit> search(std::span<Store* const> stores, std::span<Store* const> stock, const Assembly& query,
                             const SearchOptions& options);

/// Keeps the `top` best, with one for each name. A source of a part of the query that no better hit covers goes before
/// any further source of the same part. Returns how many flagged hits that cuts off.
std::size_t keepBest(std::vector<FoundHit>& hits, std::size_t top);

}  // namespace pcl_copydetect
