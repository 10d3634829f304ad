#pragma once

#include <pcl_copydetect/shards.h>

namespace pcl_copydetect {

/// A model whose file is not where it was.
struct MissingModel {
  CatalogueEntry model;
  /// Where its drive may be unmounted; empty if the file was surely moved or deleted.
  std::string mount_point;
};

/// This rank's, from under the paths. It must be called before the catalogue is updated.
std::vector<MissingModel> missingModels(const Shards& shards, const std::vector<std::string>& paths);

/// Removes those that were deleted and have not turned up elsewhere since, and returns how many. `complain` is told of
/// those whose drive may be away.
std::size_t prune(const Shards& shards, const std::vector<MissingModel>& missing, const Complaint& complain);

}  // namespace pcl_copydetect
