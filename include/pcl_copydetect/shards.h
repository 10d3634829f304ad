#pragma once

#include <pcl_copydetect/catalogue.h>

#include <pcl_copydetect/files.h>

#include <optional>

#include <pcl_copydetect/cluster.h>

namespace pcl_copydetect {

/// The files behind a catalogue's name: that file or, if ranks made it, NAME.shard-0-of-4 and its siblings. Each model
/// belongs to one shard by its name, and each shard to one rank, however many ranks there are now.
class Shards {
 public:
  using BeforeOpening = std::function<void(const std::string& file)>;

  /// Every rank calls it.
  Shards(const std::string& name, Cluster& cluster, Catalogue::Open open, const BeforeOpening& before = {});

  /// Whether a catalogue, and not a model, goes by this name.
  static bool exist(const std::string& name);

  /// The ones that this rank works on. A single file is worked on by all.
  std::vector<Catalogue*> own();
  bool isSingleFile() const { return shards_.size() == 1; }
  /// The shard that holds, or is to hold, a model; null if that is another rank's job.
  Catalogue* home(const std::string& model);

 private:
  Cluster& cluster_;
  std::vector<std::optional<Catalogue>> shards_;
};

}  // namespace pcl_copydetect
