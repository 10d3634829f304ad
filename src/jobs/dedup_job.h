#pragma once

#include <pcl_copydetect/dedup.h>

#include "base/bytes.h"

// What the stages of dedup have in common.
namespace pcl_copydetect {

/// A file, or a shape in memory.
struct DedupInput {
  FoundFile file;
  const Geometry* shape = nullptr;
  bool against = false;

  /// Cleaned. The `sha256` of a shape in memory is that of its points and triangles. Throws Error, naming the input.
  Geometry load() const;
};

struct DedupJob {
  std::vector<DedupInput> inputs;
  /// The paths that the files were found under.
  std::vector<std::string> roots;
  bool has_two_sets;
  Level level;
  std::filesystem::path catalogue;
  std::string format;
  Cluster& cluster;
  Complaint complain;
  Progress progress;

  /// Runs work(i) for each i below `count` on all ranks and threads, and gives every rank all results. That of an item
  /// that failed is empty. A rank takes `run` items in a row.
  std::vector<std::string> share(std::size_t count, const std::function<std::string(std::size_t)>& work,
                                 std::size_t run = 1) const;
};

/// The `count` results of all ranks. Each has written its own, every one after its index.
std::vector<std::string> gathered(Cluster& cluster, ByteWriter&& writer, std::size_t count);

/// A group's member, with what the plan needs to know of it.
struct PlannedMember {
  GroupMember* member;
  /// Its mesh is closed and faces outward.
  bool solid;
};

/// Fills in the members' sizes and dates, and which to keep. Each of `sets` has the members of one `geometry_set`.
void plan(const std::vector<std::vector<PlannedMember>>& sets, const DedupJob& job);

std::vector<DuplicateGroup> findGroups(const DedupJob& job);

}  // namespace pcl_copydetect
