#pragma once

#include <pcl_copydetect/shards.h>

// Keeping a catalogue in step with files. In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// A file with what its model is to be known by.
struct ModelFile {
  FoundFile file;
  /// The model's name. Without one it keeps the id that this file has already, or is named by its path.
  std::string id{};
  /// These replace the model's tags of the same keys, and an empty value removes one. Its other tags stay.
  Tags tags{};
  /// A stock shape stays one when it is indexed again without this.
  bool stock = false;
};

/// Reads a CSV or TSV file with a `file` column. An `id` column names the models, and any others become tags. The
/// models in a folder or archive are named "id/member". Rows that cannot be used are told to `complain`. Throws Error
/// if the list itself cannot be.
std::vector<ModelFile> readManifest(const std::string& manifest, const Complaint& complain,
                                    const FindOptions& options = {});

struct IndexOptions {
  /// Models from under these paths are removed if their files are gone, but not if their drive may be unmounted.
  std::vector<std::string> prune{};
  /// Checks every page for damage. Otherwise that is done only if it takes about as long as the job itself.
  bool repair = false;
  Catalogue::Open open = Catalogue::Open::kOrCreate;
  /// The ranks that share the job, each of which makes the same call.
  Cluster* cluster = &Cluster::alone();
  /// Without it, the first file that cannot be used throws Error.
  Complaint complain{};
  /// Told what is no fault but worth knowing, such as that the catalogue was rebuilt.
  std::function<void(const std::string& message)> notify{};
  Progress progress{};
};

struct IndexCounts {
  std::size_t added = 0, replaced = 0, unchanged = 0, failed = 0;
  /// Models that kept their shape under another path or id; that only got other tags or became stock; and that were
  /// pruned.
  std::size_t moved = 0, retagged = 0, removed = 0;

  IndexCounts& operator+=(const IndexCounts& other);
};

/// Creates or updates a catalogue, and rebuilds it if it is damaged. It saves as it goes, so that a repeat after a
/// crash does only what is left. A file that can no longer be read keeps its stored model.
IndexCounts indexFiles(const std::string& catalogue, const std::vector<ModelFile>& files,
                       const IndexOptions& options = {});

}  // namespace pcl_copydetect
