#include "catalogue/store.h"

#include <fmt/format.h>

#include <utility>

#include "base/bytes.h"
#include "base/naming.h"
#include "catalogue/packing.h"
#include "catalogue/rebuild.h"
#include "catalogue/shape_rows.h"
#include "catalogue/stored_tree.h"
#include "describe/shape_cache.h"

namespace pcl_copydetect {
namespace {

StoredModel modelFrom(SQLite::Statement& row) {
  StoredModel model{{row.getColumn(1).getString(), row.getColumn(3).getString(), row.getColumn(4).getUInt(),
                     row.getColumn(5).getUInt()},
                    row.getColumn(0).getInt64(),
                    row.getColumn(2).getString()};
  model.descriptors = fromBytes<GlobalDescriptors>(blobOf(row.getColumn(6)));
  model.fingerprint = {row.getColumn(7).getUInt(),
                       fromBytes<decltype(Fingerprint::triangles)>(blobOf(row.getColumn(8)))};
  model.checksum = row.getColumn(9).getInt64();
  return model;
}

std::unique_ptr<Database> openUpToDate(const std::optional<std::filesystem::path>& file, bool create) {
  auto database = std::make_unique<Database>(file, create ? Database::Open::kOrCreate : Database::Open::kExisting);
  if (!file || database->format() == Database::kFormat) return database;
  database = migrate(*file);
  return database ? std::move(database) : std::make_unique<Database>(file, Database::Open::kExisting);
}

}  // namespace

struct Store::Tables {
  explicit Tables(Database& opened) : database(opened) {}

  /// Called at the start of every transaction that uses what is held in memory.
  void catchUp() {
    if (const std::int64_t now = database.state(); std::exchange(state, now) != now) reload();
  }

  void reload() {
    ++revision;
    for (StoredTree& tree : trees) tree.forget();
    removed.clear();
    for (auto& rows = database.query("SELECT model FROM removed"); rows.executeStep();)
      removed.insert(rows.getColumn(0).getInt64());
  }

  /// A model's keys and descriptors lie all over their tables, so they are only marked here, and swept out in bulk.
  bool drop(const std::string& name) {
    const ModelId id = database.number("SELECT id FROM models WHERE name = ?", name);
    if (id == 0) return false;
    database.execute("DELETE FROM models WHERE id = ?", id);
    database.execute("DELETE FROM shapes WHERE model = ?", id);
    database.execute("DELETE FROM trained WHERE kind IN (0, 1, 2, 3, 4) AND model = ?", id);
    database.execute("INSERT INTO removed VALUES (?)", id);
    removed.insert(id);
    return true;
  }

  void sweepIfDue() {
    if (removed.empty() ||
        8 * removed.size() < static_cast<std::size_t>(database.number("SELECT count(*) FROM models")))
      return;
    database.execute("DELETE FROM keys WHERE model IN removed");
    for (StoredTree& tree : trees) tree.sweep(removed);
    database.execute("DELETE FROM removed");
    removed.clear();
  }

  /// A model without an id gets a new one.
  ModelId insert(StoredModel model, std::string_view packed) {
    drop(model.name);
    database.execute("INSERT INTO models VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?)", model.id, model.name,
                     std::string_view(model.stamp), model.sha256, model.points, model.triangles,
                     asBlob(model.descriptors), model.fingerprint.connectivity, asBlob(model.fingerprint.triangles),
                     model.checksum);
    model.id = database.number("SELECT last_insert_rowid()");
    writeShapeRow(database, model, packed);
    return model.id;
  }

  ShapeRow shapeOf(ModelId id) {
    std::optional<ShapeRow> row = readShapeRow(database, id);
    if (!row) throw Damaged(database.name());
    return std::move(*row);
  }

  /// The first of "name", "name (2)" and so on that is free; or nothing if one of them is this very shape.
  std::optional<std::string> freeNameFor(const ShapeRow& shape) {
    for (std::size_t number = 1;; ++number) {
      std::string name = shape.model.name + (number == 1 ? "" : fmt::format(" ({})", number));
      const ModelId id = database.number("SELECT id FROM models WHERE name = ?", name);
      if (id == 0) return name;
      const ShapeRow held = shapeOf(id);
      if (held.packed == shape.packed || (held.model.checksum != 0 && held.model.checksum == shape.model.checksum))
        return std::nullopt;
    }
  }

  template <typename Work>
  void change(const Work& work) {
    database.write([&] {
      catchUp();
      work();
      sweepIfDue();
      ++revision;
    });
  }

  Database& database;
  std::array<StoredTree, kIndexCount> trees{{{database, kLocal}, {database, kGlobal}, {database, kSqueezed}}};
  ShapeCache shapes{300'000'000};
  ModelSet removed;
  std::int64_t state = -1, revision = 0;
};

Store::Store(const std::optional<std::filesystem::path>& file, bool create)
    : own_database_(openUpToDate(file, create)), tables_(std::make_unique<Tables>(*own_database_)) {}

Store::Store(Database& database) : tables_(std::make_unique<Tables>(database)) {}

Store::~Store() = default;

const std::string& Store::name() const {
  return tables_->database.name();
}

bool Store::writable() const {
  return tables_->database.writable();
}

void Store::save(const std::vector<Record>& records) {
  if (records.empty()) return;
  tables_->change([&] {
    decltype(Record::descriptors) descriptors;
    for (const Record& record : records) {
      const ModelId id = tables_->insert(record.model, record.packed);
      for (const TriangleKey& key : record.keys) {
        tables_->database.execute("INSERT INTO keys VALUES (?, ?, ?)", key.key, id, double{key.size});
      }
      for (std::size_t i = 0; i < kIndexCount; ++i) {
        for (const LabelledDescriptor& entry : record.descriptors[i])
          descriptors[i].push_back({entry.descriptor, labelOf(id, entry.label)});
      }
    }
    for (std::size_t i = 0; i < descriptors.size(); ++i) tables_->trees[i].insert(descriptors[i], tables_->removed);
  });
}

void Store::restamp(const std::vector<StoredModel>& models) {
  if (models.empty()) return;
  Database& database = tables_->database;
  database.write([&] {
    for (const StoredModel& model : models)
      database.execute("UPDATE models SET stamp = ? WHERE id = ?", std::string_view(model.stamp), model.id);
  });
}

std::size_t Store::remove(const std::vector<std::string>& names) {
  std::size_t count = 0;
  tables_->change([&] {
    for (const std::string& name : names) count += tables_->drop(name) ? 1 : 0;
    for (StoredTree& tree : tables_->trees) tree.forget();
  });
  return count;
}

void Store::merge(Store& other) {
  if (tables_->database.isSameAs(other.tables_->database)) throw Error(name() + ": cannot be merged into itself");
  Tables &into = *tables_, &from = *other.tables_;
  const auto copy_all = [&] {
    from.catchUp();
    std::unordered_map<ModelId, ModelId> ids;
    for (StoredModel& model : other.models()) {
      const ShapeRow shape = from.shapeOf(std::exchange(model.id, 0));
      if (const std::optional<std::string> name = into.freeNameFor(shape)) {
        model.name = *name;
        ids[shape.model.id] = into.insert(model, shape.packed);
      }
    }
    for (auto& keys = from.database.query("SELECT * FROM keys"); keys.executeStep();) {
      const auto id = ids.find(keys.getColumn(1).getInt64());
      if (id == ids.end()) continue;
      into.database.execute("INSERT INTO keys VALUES (?, ?, ?)", keys.getColumn(0).getInt64(), id->second,
                            keys.getColumn(2).getDouble());
    }
    for (std::size_t i = 0; i < into.trees.size(); ++i) {
      // A few from every leaf go first, so that a young tree is cut on a fair sample and not on one corner.
      for (const bool sample : {true, false}) {
        std::vector<LabelledDescriptor> batch;
        from.trees[i].forEachLeaf(from.removed, [&](const std::vector<LabelledDescriptor>& descriptors) {
          for (std::size_t k = 0; k < descriptors.size(); ++k) {
            const auto id = ids.find(modelOf(descriptors[k].label));
            if (id == ids.end() || (k % 32 == 0) != sample) continue;
            batch.push_back(
                {descriptors[k].descriptor, labelOf(id->second, descriptors[k].label - labelOf(id->first, 0))});
          }
          if (batch.size() > 1'000'000) into.trees[i].insert(std::exchange(batch, {}), into.removed);
        });
        into.trees[i].insert(batch, into.removed);
      }
    }
  };
  const std::scoped_lock both(into.database.mutex(), from.database.mutex());
  into.change([&] { from.database.read(copy_all); });
}

void Store::replaceWith(Store& other) {
  tables_->database.replaceWith(other.tables_->database);
}

std::size_t Store::size() {
  Database& database = tables_->database;
  return database.read([&] { return database.number("SELECT count(*) FROM models"); });
}

bool Store::isEmpty() {
  Database& database = tables_->database;
  return database.read([&] { return database.number("SELECT max(id) FROM models") == 0; });
}

std::vector<StoredModel> Store::models() {
  Database& database = tables_->database;
  return database.read([&] {
    std::vector<StoredModel> models;
    for (auto& rows = database.query("SELECT * FROM models ORDER BY name"); rows.executeStep();)
      models.push_back(modelFrom(rows));
    return models;
  });
}

std::vector<std::string> Store::namesUnder(std::string name) {
  if (!name.empty() && name.back() == '/') name.pop_back();
  Database& database = tables_->database;
  return database.read([&] {
    std::vector<std::string> names;
    // '0' is the character after '/'.
    auto& rows =
        database.query("SELECT name FROM models WHERE name = ?1 OR (name >= ?1 || '/' AND name < ?1 || '0')", name);
    while (rows.executeStep()) names.push_back(rows.getColumn(0).getString());
    return names;
  });
}

std::optional<StoredModel> Store::find(const std::string& name) {
  Database& database = tables_->database;
  return database.read([&] { return find(database.number("SELECT id FROM models WHERE name = ?", name)); });
}

std::optional<StoredModel> Store::find(ModelId id) {
  Database& database = tables_->database;
  return database.read([&] {
    auto& row = database.query("SELECT * FROM models WHERE id = ?", id);
    return row.executeStep() ? std::optional(modelFrom(row)) : std::nullopt;
  });
}

std::optional<Geometry> Store::geometry(ModelId id) {
  Database& database = tables_->database;
  const std::optional<ShapeRow> row = database.read([&] { return readShapeRow(database, id); });
  if (!row) return std::nullopt;
  Geometry geometry = withName(name(), [&] { return unpack(row->packed); });
  geometry.sha256 = row->model.sha256;
  return geometry;
}

std::shared_ptr<const Assembly> Store::shape(const StoredModel& model) {
  // An id alone would do, but for a catalogue that has been replaced by another.
  return tables_->shapes.get(fmt::format("{} {}", model.id, revision()), [&]() -> ShapeCache::Shared {
    std::optional<Geometry> own = geometry(model.id);
    return own ? std::make_shared<Assembly>(std::move(*own), model.origin()) : nullptr;
  });
}

std::vector<ModelId> Store::withHashes(const std::string& sha256, std::uint32_t connectivity, std::size_t count) {
  Database& database = tables_->database;
  return database.read([&] {
    std::vector<ModelId> models;
    for (auto& rows = database.query("SELECT id FROM models WHERE ?1 != '' AND sha256 = ?1 UNION ALL SELECT id FROM "
                                     "models WHERE ?2 != 0 AND connectivity = ?2 LIMIT ?3",
                                     sha256, connectivity, count);
         rows.executeStep();)
      models.push_back(rows.getColumn(0).getInt64());
    return models;
  });
}

std::vector<KeyHit> Store::holdersOf(const std::vector<TriangleKey>& keys) {
  // A key that more shapes have says nothing about any of them. Rows are capped only to bound the time.
  constexpr std::size_t kMostShapes = 48, kMostRows = 1024;
  std::map<std::uint32_t, std::uint32_t> distinct;
  for (std::uint32_t i = 0; i < keys.size(); ++i) distinct.emplace(keys[i].key, i);
  Database& database = tables_->database;
  return database.read([&] {
    tables_->catchUp();
    std::vector<KeyHit> hits;
    for (const auto& [key, i] : distinct) {
      const std::size_t first = hits.size();
      for (auto& rows = database.query("SELECT model, size FROM keys WHERE key = ? LIMIT ?", key, kMostRows);
           rows.executeStep();) {
        if (tables_->removed.count(rows.getColumn(0).getInt64()) == 0)
          hits.push_back({rows.getColumn(0).getInt64(),
                          std::log(static_cast<float>(rows.getColumn(1).getDouble()) / keys[i].size), i, 0});
      }
      countHolders(hits.data() + first, hits.data() + hits.size());
      if (hits.size() > first && hits.back().holders > kMostShapes) hits.resize(first);
    }
    return hits;
  });
}

std::vector<std::vector<DescriptorHit>> Store::nearest(DescriptorIndexKind index,
                                                       const std::vector<Descriptor>& descriptors, std::size_t count) {
  constexpr std::size_t kLocalLeaves = 8, kGlobalLeaves = 24;
  // Only fetching happens under the lock; the leaves are searched after it.
  const DescriptorSearch search = tables_->database.read([&] {
    tables_->catchUp();
    StoredTree& tree = tables_->trees[index];
    return DescriptorSearch(tree.tree(), descriptors, index == kLocal ? kLocalLeaves : kGlobalLeaves,
                            [&](DescriptorTree::Cell leaf) { return tree.descriptorsOf(leaf, tables_->removed); });
  });
  return search.nearest(count);
}

std::int64_t Store::revision() {
  return tables_->database.read([&] {
    tables_->catchUp();
    return tables_->revision;
  });
}

std::optional<std::string> Store::trained(Trained kind, ModelId id) {
  Database& database = tables_->database;
  return database.read([&] {
    auto& row = database.query("SELECT data FROM trained WHERE kind = ? AND model = ?", static_cast<int>(kind), id);
    return row.executeStep() ? std::optional<std::string>(blobOf(row.getColumn(0))) : std::nullopt;
  });
}

void Store::saveTrained(Trained kind, const std::vector<std::pair<ModelId, std::string>>& data) {
  Database& database = tables_->database;
  database.write([&] {
    for (const auto& [id, bytes] : data) {
      if (id == 0 || find(id))
        database.execute("REPLACE INTO trained VALUES (?, ?, ?)", static_cast<int>(kind), id, std::string_view(bytes));
    }
  });
}

}  // namespace pcl_copydetect
