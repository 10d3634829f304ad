#include "catalogue/model_rows.h"

#include "base/bytes.h"

namespace pcl_copydetect {
namespace {

std::uint64_t checksumOfRow(ModelId id, std::string_view label, std::string_view packed) {
  return checksumOf(packed, checksumOf(label, id));
}

std::string labelOf(const StoredModel& model) {
  ByteWriter label;
  label(model.name, model.sha256, model.points, model.triangles, model.checksum, model.file, model.stock);
  for (const auto& [key, value] : model.tags) label(key, value);
  return std::move(label.bytes);
}

StoredModel modelWith(ByteReader label) {
  StoredModel model;
  label(model.name, model.sha256, model.points, model.triangles, model.checksum);
  model.file = fileNamedBy(model.name);
  if (!label.atEnd()) label(model.file, model.stock);
  for (std::string key; !label.atEnd();) {
    label(key);
    label(model.tags[key]);
  }
  return model;
}

void writeDetails(Database& database, const StoredModel& model) {
  database.execute("REPLACE INTO details VALUES (?, nullif(?, ?), ?, ?)", model.id, model.file, model.name,
                   model.volume, model.stock);
}

}  // namespace

std::uint64_t writeModel(Database& database, StoredModel& model, std::string_view packed) {
  database.execute("INSERT INTO models VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?)", model.id, model.name,
                   std::string_view(model.stamp), model.sha256, model.points, model.triangles,
                   asBlob(model.descriptors), model.fingerprint.connectivity, asBlob(model.fingerprint.triangles),
                   model.checksum);
  model.id = database.number("SELECT last_insert_rowid()");
  writeDetails(database, model);
  for (const auto& [key, value] : model.tags)
    database.execute("INSERT INTO tags VALUES (?, ?, ?)", model.id, key, value);
  const std::string label = labelOf(model);
  const std::uint64_t checksum = checksumOfRow(model.id, label, packed);
  database.execute("INSERT INTO shapes VALUES (?, ?, ?, ?)", model.id, checksum, std::string_view(label), packed);
  return checksum;
}

void deleteModel(Database& database, ModelId id) {
  for (const char* sql : {"DELETE FROM models WHERE id = ?", "DELETE FROM details WHERE model = ?",
                          "DELETE FROM tags WHERE model = ?", "DELETE FROM shapes WHERE model = ?"})
    database.execute(sql, id);
}

void restampModel(Database& database, const StoredModel& model) {
  database.execute("UPDATE models SET stamp = ? WHERE id = ?", std::string_view(model.stamp), model.id);
  writeDetails(database, model);
}

std::optional<StoredModel> readModel(Database& database, ModelId id) {
  auto& row = database.query("SELECT * FROM models WHERE id = ?", id);
  if (!row.executeStep()) return std::nullopt;
  StoredModel model;
  model.id = id;
  model.name = row.getColumn(1).getString();
  model.stamp = row.getColumn(2).getString();
  model.sha256 = row.getColumn(3).getString();
  model.points = row.getColumn(4).getUInt();
  model.triangles = row.getColumn(5).getUInt();
  model.descriptors = fromBytes<GlobalDescriptors>(blobOf(row.getColumn(6)));
  model.fingerprint = {row.getColumn(7).getUInt(),
                       fromBytes<decltype(Fingerprint::triangles)>(blobOf(row.getColumn(8)))};
  model.checksum = row.getColumn(9).getInt64();
  auto& details =
      database.query("SELECT coalesce(file, ?), volume, stock FROM details WHERE model = ?", model.name, id);
  if (!details.executeStep()) {
    model.file = fileNamedBy(model.name);
    return model;
  }
  model.file = details.getColumn(0).getString();
  model.volume = details.getColumn(1).getString();
  model.stock = details.getColumn(2).getInt() != 0;
  for (auto& tags = database.query("SELECT key, value FROM tags WHERE model = ?", id); tags.executeStep();)
    model.tags.emplace(tags.getColumn(0).getString(), tags.getColumn(1).getString());
  return model;
}

std::vector<StoredModel> readModels(Database& database, SQLite::Statement& ids) {
  std::vector<StoredModel> models;
  while (ids.executeStep()) {
    if (std::optional<StoredModel> model = readModel(database, ids.getColumn(0).getInt64()))
      models.push_back(std::move(*model));
  }
  return models;
}

std::optional<ShapeRow> readShapeRow(Database& database, ModelId id) {
  auto& row = database.query("SELECT checksum, label, data FROM shapes WHERE model = ?", id);
  if (!row.executeStep()) return std::nullopt;
  const std::string_view label = blobOf(row.getColumn(1)), packed = blobOf(row.getColumn(2));
  if (row.getColumn(0).getInt64() != static_cast<std::int64_t>(checksumOfRow(id, label, packed)))
    throw Damaged(database.name());
  StoredModel model = modelWith(ByteReader(label));
  model.id = id;
  return ShapeRow{std::move(model), std::string(packed)};
}

std::string fileNamedBy(const std::string& name) {
  // A merge adds " (2)" to a name that is taken.
  return name.starts_with('/') && !name.ends_with(')') ? name : "";
}

}  // namespace pcl_copydetect
