#pragma once

#include "catalogue/sources.h"

namespace pcl_copydetect {

/// The stock shapes that a query holds. They are cut out of it, and a hit stands only if the rest is evidence for it.
class StockInQuery {
 public:
  /// It looks in the whole query, and in what that shares with each of `hits`.
  StockInQuery(std::span<Store* const> stock, const Assembly& query, const std::vector<FoundHit>& hits,
               const Progress& progress);

  bool any() const { return cut_ || deformed_.any(); }
  /// Null if nothing is left.
  const Assembly* rest() const { return cut_ ? rest_.get() : &query_; }

  /// Those of the query's hits, and of the rest's, that stand, all as matches of the query.
  std::vector<FoundHit> discount(std::vector<FoundHit> of_query, std::vector<FoundHit> of_rest) const;

 private:
  bool cutOutStockOf(const Assembly& piece);
  std::optional<FoundHit> discount(FoundHit hit, const FoundHit* of_rest) const;
  FoundHit ofQuery(FoundHit of_rest) const;
  float shareOfRest() const;

  std::span<Store* const> stock_;
  const Assembly& query_;
  SearchOptions options_;
  /// The query's witnesses on stock shapes that are cut out, and on deformed ones, which no transform lays on them.
  Covered rigid_, deformed_;
  bool cut_ = false;
  std::unique_ptr<Assembly> rest_;
};

}  // namespace pcl_copydetect
