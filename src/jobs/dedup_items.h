#pragma once

#include "describe/shape_cache.h"
#include "jobs/dedup_job.h"
#include "shortlist/pairing.h"

namespace pcl_copydetect {

/// A job's inputs once they are described, with those of identical bytes as one item.
class DedupItems {
 public:
  explicit DedupItems(const DedupJob& job);

  const std::vector<GroupItem>& all() const { return items_; }
  const std::string& sha256Of(std::uint32_t item) const { return sources_[item].sha256; }
  const std::vector<const DedupInput*>& inputsOf(std::uint32_t item) const { return sources_[item].inputs; }

  /// These read the item again, and throw Error if it has changed. Any thread may call them.
  Geometry geometryOf(std::uint32_t item) const;
  ShapeCache::Shared shapeOf(std::uint32_t item);

 private:
  struct Source {
    std::string sha256;
    std::vector<const DedupInput*> inputs{};
  };

  std::vector<GroupItem> items_;
  std::vector<Source> sources_;
  ShapeCache shapes_{500'000'000};
};

}  // namespace pcl_copydetect
