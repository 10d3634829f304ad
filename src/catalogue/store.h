#pragma once

#include <pcl_copydetect/catalogue.h>

#include <optional>

#include "describe/described.h"
#include "describe/whole_codes.h"
#include "shortlist/code_tree.h"
#include "shortlist/votes.h"

namespace pcl_copydetect {

struct StoredModel : CatalogueEntry {
  ModelId id = 0;
  /// Whatever tells the indexer that the source has not changed.
  std::string stamp;
  WholeCodes codes{};
};

/// A model made ready for saving. That is nearly all the work of indexing, and needs no catalogue.
struct Record {
  Record(std::string name, const Geometry& cleaned_geometry, std::string stamp = "");

  StoredModel model;
  std::string packed;
  std::vector<TriangleKey> keys;
  std::vector<LabelledCode> balls;  ///< labelled by place alone
};

/// What a query's descriptors find in the indexes.
struct Findings {
  std::vector<ModelId> same_file;
  std::vector<KeyHit> keys;
  std::vector<std::vector<CodeHit>> wholes, balls;
};

/// What training keeps for each model, or under model 0 for all of them.
enum class Trained { kRenderings, kPatches, kForest, kNeighbours };

/// A catalogue's tables. Each call is one transaction, and any thread may make it.
class Store {
 public:
  /// Without a file, it is held in memory.
  Store(const std::optional<std::filesystem::path>& file, bool create);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  const std::string& name() const;
  bool writable() const;

  void save(const std::vector<Record>& records);
  void restamp(const std::vector<StoredModel>& models);
  std::size_t remove(const std::vector<std::string>& names);
  void merge(Store& other);
  void replaceWith(Store& other);

  std::size_t size();
  std::vector<StoredModel> models();
  /// The model of this name, and those whose names go on from it with a slash.
  std::vector<std::string> namesUnder(std::string name);
  std::optional<StoredModel> find(const std::string& name);
  std::optional<StoredModel> find(ModelId id);
  /// Nothing if another process has removed the model since.
  std::optional<Geometry> geometry(ModelId id);

  Findings lookUp(const Described& query, const WholeCodes& codes, std::size_t wholes);

  /// Differs after every change.
  std::int64_t revision();
  std::optional<std::string> trained(Trained kind, ModelId id);
  /// Data of a model that has been removed meanwhile is dropped.
  void saveTrained(Trained kind, const std::vector<std::pair<ModelId, std::string>>& data);

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace pcl_copydetect
