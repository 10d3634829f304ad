#pragma once

#include <optional>

#include "catalogue/record.h"

namespace pcl_copydetect {

class Database;

/// What training keeps for each model, or under model 0 for all of them.
enum class Trained { kRenderings, kPatches, kForest, kNeighbours, kAppearance };

/// A catalogue's tables. Each call is one transaction, and any thread may make it.
class Store {
 public:
  /// Without a file, it is held in memory.
  Store(const std::optional<std::filesystem::path>& file, bool create);
  /// On a database that outlives it.
  explicit Store(Database& database);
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
  bool isEmpty();
  std::vector<StoredModel> models();
  /// The model of this name, and those whose names go on from it with a slash.
  std::vector<std::string> namesUnder(std::string name);
  std::optional<StoredModel> find(const std::string& name);
  std::optional<StoredModel> find(ModelId id);
  /// Nothing if another process has removed the model since.
  std::optional<Geometry> geometry(ModelId id);
  /// The same, ready to be compared. Those that were asked for last are kept.
  std::shared_ptr<const Assembly> shape(const StoredModel& model);

  /// Up to `count` models of this file, and then those with this connectivity.
  std::vector<ModelId> withHashes(const std::string& sha256, std::uint32_t connectivity, std::size_t count);
  std::vector<KeyHit> holdersOf(const std::vector<TriangleKey>& keys);
  /// The `count` nearest for each descriptor.
  std::vector<std::vector<DescriptorHit>> nearest(DescriptorIndexKind index, const std::vector<Descriptor>& descriptors,
                                                  std::size_t count);

  /// Differs after every change.
  std::int64_t revision();
  std::optional<std::string> trained(Trained kind, ModelId id);
  /// Data of a model that has been removed meanwhile is dropped.
  void saveTrained(Trained kind, const std::vector<std::pair<ModelId, std::string>>& data);

 private:
  struct Tables;
  std::unique_ptr<Database> own_database_;
  std::unique_ptr<Tables> tables_;
};

Store& storeOf(const Catalogue& catalogue);

}  // namespace pcl_copydetect
