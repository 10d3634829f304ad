#pragma once

#include <pcl_copydetect/compare.h>
#include <pcl_copydetect/progress.h>

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace pcl_copydetect {
class Store;
}  // namespace pcl_copydetect

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// What a site knows of a model, such as its owner or licence, by key.
using Tags = std::map<std::string, std::string>;

struct CatalogueEntry {
  std::string name;
  /// Of the source file; empty for a model that came from none.
  std::string sha256;
  std::size_t points = 0, triangles = 0;
  /// The absolute path that it was indexed from, if any. That is also its name, unless it was given an id.
  std::string file{};
  Tags tags{};
  bool stock = false;
};

struct AddOptions {
  Tags tags{};
  /// A shape that anyone may use, such as a common base. It is never a hit, and what a query shares with it is no
  /// evidence against the query.
  bool stock = false;
};

struct SearchOptions {
  std::size_t top = 10;
  /// Models with any of these tags, each a key and a value, are left out.
  std::vector<std::pair<std::string, std::string>> except{};
  /// Asked before each model is judged, so that it can cancel the search.
  Progress progress{};
};

/// A match against one of a catalogue's models.
struct Hit : Match {
  std::string model;
  std::string model_sha256;
  Tags tags{};
};

/// Models to search for copies and to identify scans against, in one SQLite file that holds all that a verdict needs.
/// Each change is saved whole or not at all. Several threads and processes may use one file. Failures throw Error.
class Catalogue {
 public:
  using Ptr = std::shared_ptr<Catalogue>;
  enum class Open { kExisting, kOrCreate };

  /// An empty catalogue in memory.
  Catalogue();
  /// A file of an older format is upgraded. One that is no catalogue, or is of a newer format, is refused and left as
  /// it is.
  explicit Catalogue(const std::filesystem::path& file, Open open = Open::kExisting);

  /// Adds a model, in place of any of that name. toGeometry converts PCL's clouds and meshes.
  void add(const std::string& name, const Geometry& model, const AddOptions& options = {});
  /// Returns whether there was such a model.
  bool remove(const std::string& name);
  /// Adds all models of `other`. A different shape under a name that is taken is added as "name (2)".
  void merge(const Catalogue& other);

  /// Makes this an exact copy of `other`, training included.
  void replaceWith(const Catalogue& other);

  std::size_t size() const;
  bool empty() const;
  bool writable() const;
  std::optional<CatalogueEntry> find(const std::string& name) const;
  /// In order of name.
  std::vector<CatalogueEntry> list() const;
  /// The stored shape, in its file's coordinates.
  Geometry geometry(const std::string& name) const;

  /// The models that `query` copies, wholly or in part, best first, and then those for which that is inconclusive.
  std::vector<Hit> search(const Geometry& query, std::size_t top = 10) const;
  std::vector<Hit> search(const Geometry& query, const SearchOptions& options) const;

 private:
  friend class Store;
  std::shared_ptr<Store> store_;
};

}  // namespace pcl_copydetect
