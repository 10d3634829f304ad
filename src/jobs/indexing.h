#pragma once

#include <pcl_copydetect/shards.h>
#include "jobs/files.h"

namespace pcl_copydetect {

struct IndexCounts {
  std::size_t added = 0, replaced = 0, unchanged = 0, failed = 0;
};

/// Whether a file, and those beside it that hold its geometry, are as they were when the model got that stamp.
bool isUpToDate(const std::string& file, const std::string& stamp);

/// Brings this rank's shards up to date with the files. It saves as it goes, so that a repeat after a crash does only
/// what is left. A file that can no longer be read keeps its stored model.
IndexCounts indexFiles(Shards& shards, const std::vector<FoundFile>& files, const Complaint& complain,
                       const Progress& progress);

}  // namespace pcl_copydetect
