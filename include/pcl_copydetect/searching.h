#pragma once

#include <pcl_copydetect/shards.h>

// Comparing files, and searching catalogues for them. In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

struct FilePair {
  FoundFile model, query;
};

/// Reads a list with a model and a query on each line, from a file or a pipe, or for "-" from standard input. Rows that
/// lack one are told to `complain`. Throws Error if the list itself cannot be used.
std::vector<FilePair> readPairs(const std::string& list, const Complaint& complain);

/// As `compare`, but it reads both files at once, and its errors name them.
Match compareFiles(const FilePair& files);

struct SearchAnswer {
  std::string query;
  std::vector<Hit> hits{};
  /// At least so many flagged hits were left out beyond the top ones.
  std::size_t cut_off = 0;
  /// If this is not empty, the query could not be judged.
  std::string failure{};
};

/// Searches all the catalogues for each query, on all threads. The stock shapes of each count for all. Every rank calls
/// it; the first is given the answers, in order. Here `options.progress` counts queries.
void searchFiles(const std::vector<Shards>& catalogues, const std::vector<FoundFile>& queries,
                 const SearchOptions& options, const std::function<void(const SearchAnswer&)>& deliver);

/// The stored shape of a hit's model. Throws Error if it has been removed or replaced since.
Geometry geometryOf(const std::vector<Shards>& catalogues, const Hit& hit);

}  // namespace pcl_copydetect
