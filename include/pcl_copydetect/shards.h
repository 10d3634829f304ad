#pragma once

#include <pcl_copydetect/catalogue.h>
#include <pcl_copydetect/cluster.h>
#include <pcl_copydetect/files.h>

// In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// The files behind a catalogue's name: that file or, if ranks made it, NAME.shard-0-of-4 and its siblings. Each model
/// belongs to one shard by its name, and each shard to one rank, however many ranks there are now.
class Shards {
 public:
  using BeforeOpening = std::function<void(const std::string& file)>;

  /// For a process on its own.
  explicit Shards(const std::string& name, Catalogue::Open open = Catalogue::Open::kExisting);
  /// Every rank calls it. `before` is told of each file that is this rank's.
  Shards(const std::string& name, Cluster& cluster, Catalogue::Open open, const BeforeOpening& before = {});

  /// Whether a catalogue, and not a model, goes by this name.
  static bool exist(const std::string& name);

  Cluster& cluster() const { return *cluster_; }
  bool isSingleFile() const { return shards_.size() == 1; }
  const std::vector<Catalogue>& all() const { return shards_; }
  /// The ones that this rank works on. A single file is worked on by all.
  std::vector<Catalogue> own() const;
  /// The shard that holds, or is to hold, a model of this name.
  const Catalogue& home(const std::string& model) const;
  /// Whether that model is this rank's job.
  bool owns(const std::string& model) const;

  /// In order of name.
  std::vector<CatalogueEntry> list() const;
  /// Each of `names` is a model's name or the start of some up to a slash, or else a file or folder that models came
  /// from. Returns how many models were removed, and tells `missing` of each name that meant none.
  std::size_t remove(const std::vector<std::string>& names,
                     const std::function<void(const std::string& name)>& missing) const;

 private:
  Cluster* cluster_;
  std::vector<Catalogue> shards_;
};

}  // namespace pcl_copydetect
