#pragma once

#include <pcl_copydetect/indexing.h>

#include "catalogue/record.h"

namespace pcl_copydetect {

/// Brings this rank's share of the models up to date with their files.
IndexCounts updateModels(const Shards& shards, const std::vector<ModelFile>& files, const Complaint& complain,
                         const Progress& progress);

/// The name that a file's model has, or is to have unless it is given an id. `path` is from modelNameOf.
std::string nameFor(const Shards& shards, const std::string& path);

}  // namespace pcl_copydetect
