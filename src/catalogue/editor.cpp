#include "catalogue/editor.h"

#include <fmt/format.h>

#include <utility>

#include "base/bytes.h"

namespace pcl_copydetect {
namespace {

ShapeRow shapeOf(Database& database, ModelId id) {
  std::optional<ShapeRow> row = readShapeRow(database, id);
  if (!row) throw Damaged(database.name());
  return std::move(*row);
}

}  // namespace

void Editor::change(const std::function<void()>& work) {
  database_.write([&] {
    // After a transaction that failed, the file is at another revision than was noted.
    if (std::exchange(revision_, std::nullopt) != Revision::of(database_)) {
      for (TreeWriter& tree : trees_) tree.forget();
      removed_ = removedModels(database_);
    }
    digest_ = 0;
    changed_leaves_.clear();
    work();
    sweepIfDue();
    revision_ = digest_ == 0 ? Revision::of(database_) : recordChange(database_, digest_, changed_leaves_);
  });
}

/// A model's keys and descriptors lie all over their tables, so they are only marked here, and swept out in bulk.
bool Editor::drop(const std::string& name) {
  const ModelId id = database_.number("SELECT id FROM models WHERE name = ?", name);
  if (id == 0) return false;
  deleteModel(database_, id);
  database_.execute("DELETE FROM trained WHERE kind IN (0, 1, 2, 3, 4) AND model = ?", id);
  database_.execute("INSERT INTO removed VALUES (?)", id);
  removed_.insert(id);
  digest_ = checksumOf(name, digest_);
  return true;
}

void Editor::sweepIfDue() {
  if (removed_.empty() || std::cmp_less(8 * removed_.size(), database_.number("SELECT count(*) FROM models"))) return;
  database_.execute("DELETE FROM keys WHERE model IN removed");
  for (TreeWriter& tree : trees_) tree.sweep(removed_);
  database_.execute("DELETE FROM removed");
  removed_.clear();
  digest_ = checksumOf("swept", digest_);
}

ModelId Editor::insert(StoredModel model, std::string_view packed) {
  drop(model.name);
  digest_ = checksumOf(toBytes(writeModel(database_, model, packed)), digest_);
  return model.id;
}

void Editor::save(const std::vector<Record>& records) {
  decltype(Record::descriptors) descriptors;
  for (const Record& record : records) {
    const ModelId id = insert(record.model, record.packed);
    for (const TriangleKey& key : record.keys)
      database_.execute("INSERT INTO keys VALUES (?, ?, ?)", key.key, id, double{key.size});
    for (std::size_t i = 0; i < kIndexCount; ++i) {
      for (const LabelledDescriptor& entry : record.descriptors[i])
        descriptors[i].push_back({entry.descriptor, labelOf(id, entry.label)});
    }
  }
  for (std::size_t i = 0; i < descriptors.size(); ++i) trees_[i].insert(descriptors[i], removed_);
}

bool Editor::relabel(const Relabelling& change) {
  const auto& [before, after] = change;
  const std::optional<StoredModel> held = readModel(database_, before.id);
  const auto is_at = [&](const StoredModel& place) { return held->name == place.name && held->file == place.file; };
  if (!held || !(is_at(before) || is_at(after))) return false;
  StoredModel model = after;
  model.stock = after.stock || held->stock;
  model.tags = held->tags;
  std::erase_if(model.tags,
                [&](const auto& tag) { return before.tags.contains(tag.first) && !after.tags.contains(tag.first); });
  for (const auto& tag : after.tags) {
    if (!std::ranges::contains(before.tags, tag)) model.tags[tag.first] = tag.second;
  }
  if (is_at(after) && held->tags == model.tags && held->stock == model.stock) {
    restampModel(database_, model);
  } else {
    const ShapeRow shape = shapeOf(database_, model.id);
    deleteModel(database_, model.id);
    insert(model, shape.packed);
  }
  return true;
}

/// The first of "name", "name (2)" and so on that is free. If one of them is this very shape there is none, and that
/// model gains the tags that it lacks.
std::optional<std::string> Editor::freeNameFor(const ShapeRow& shape) {
  for (std::size_t number = 1;; ++number) {
    std::string name = shape.model.name + (number == 1 ? "" : fmt::format(" ({})", number));
    const std::optional<StoredModel> held =
        readModel(database_, database_.number("SELECT id FROM models WHERE name = ?", name));
    if (!held) return name;
    if ((held->checksum != 0 && held->checksum == shape.model.checksum) ||
        shapeOf(database_, held->id).packed == shape.packed) {
      Relabelling change{*held, *held};
      change.after.tags.insert_range(shape.model.tags);
      change.after.stock = shape.model.stock;
      relabel(change);
      return std::nullopt;
    }
  }
}

void Editor::merge(Database& source) {
  std::unordered_map<ModelId, ModelId> ids;
  for (StoredModel& model : readModels(source, source.query("SELECT id FROM models ORDER BY name"))) {
    const ShapeRow shape = shapeOf(source, std::exchange(model.id, 0));
    const std::optional<std::string> name = freeNameFor(shape);
    if (!name) continue;
    if (*name != model.name) model.file.clear();  // that path is another shape's here
    model.name = *name;
    ids[shape.model.id] = insert(model, shape.packed);
  }
  for (auto& keys = source.query("SELECT * FROM keys"); keys.executeStep();) {
    const auto id = ids.find(keys.getColumn(1).getInt64());
    if (id == ids.end()) continue;
    database_.execute("INSERT INTO keys VALUES (?, ?, ?)", keys.getColumn(0).getInt64(), id->second,
                      keys.getColumn(2).getDouble());
  }
  for (std::size_t tree = 0; tree < kIndexCount; ++tree) mergeTree(source, tree, ids);
}

void Editor::mergeTree(Database& source, std::size_t tree, const std::unordered_map<ModelId, ModelId>& ids) {
  // A few from every leaf go first, so that a young tree is cut on a fair sample and not on one corner.
  for (const bool sample : {true, false}) {
    std::vector<LabelledDescriptor> batch;
    forEachLeaf(source, tree, [&](const DescriptorSet& leaf) {
      const std::vector<LabelledDescriptor> descriptors = leaf.entries();
      for (std::size_t k = 0; k < descriptors.size(); ++k) {
        const auto id = ids.find(modelOf(descriptors[k].label));
        if (id == ids.end() || (k % 32 == 0) != sample) continue;
        batch.push_back({descriptors[k].descriptor, labelOf(id->second, descriptors[k].label - labelOf(id->first, 0))});
      }
      if (batch.size() > 1'000'000) trees_[tree].insert(std::exchange(batch, {}), removed_);
    });
    trees_[tree].insert(batch, removed_);
  }
}

}  // namespace pcl_copydetect
