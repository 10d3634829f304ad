#pragma once

#include <pcl_copydetect/shards.h>
#include "jobs/files.h"

namespace pcl_copydetect {

/// `cut_off` is the number of flagged matches that were found beyond the top ones.
using SearchResult = std::function<void(const std::string& query, const std::vector<Hit>& hits, std::size_t cut_off)>;

/// Searches all the catalogues for each query. Every rank calls it; the first is given the results, in order.
void searchFiles(std::vector<Shards>& catalogues, Cluster& cluster, const std::vector<FoundFile>& queries,
                 std::size_t top, const SearchResult& deliver, const Complaint& complain, const Progress& progress);

}  // namespace pcl_copydetect
