#pragma once

#include <pcl_copydetect/shards.h>
#include "jobs/files.h"

namespace pcl_copydetect {

struct Duplicate {
  std::string file;
  /// Against the group's first file.
  Match match;
};

struct DuplicateGroup {
  std::string first;
  std::vector<Duplicate> copies;
};

struct DedupJob {
  std::vector<FoundFile> files;
  /// If given, only groups with files of both sets are wanted.
  std::optional<std::vector<FoundFile>> against;
  /// If not null, the files are indexed into it first, and a repeat takes their descriptors from there.
  Shards* catalogue = nullptr;
  /// Told of each file that links put in both sets. It is a leak, though not a duplicate.
  std::function<void(const std::string& path, const std::string& other)> on_linked{};
};

/// Groups the files that are whole copies of each other. Every rank calls it, and all get the groups.
std::vector<DuplicateGroup> findDuplicates(const DedupJob& job, Cluster& cluster, const Complaint& complain,
                                           const Progress& progress);

}  // namespace pcl_copydetect
