#pragma once

#include "catalogue/database.h"
#include "catalogue/record.h"

// A model's rows in the tables `models`, `details`, `tags` and `shapes`. All calls are made inside a transaction.
namespace pcl_copydetect {

/// A shape with enough about its model to rebuild all else from it.
struct ShapeRow {
  StoredModel model;
  std::string packed;
};

/// Writes all of them, and returns a digest. A model without an id is given a new one.
std::uint64_t writeModel(Database& database, StoredModel& model, std::string_view packed);
void deleteModel(Database& database, ModelId id);
/// Saves the stamp and the volume, which are no part of what a catalogue answers.
void restampModel(Database& database, const StoredModel& model);

std::optional<StoredModel> readModel(Database& database, ModelId id);
/// Of the ids that a query gives.
std::vector<StoredModel> readModels(Database& database, SQLite::Statement& ids);
/// Throws Damaged if the row is not as it was saved.
std::optional<ShapeRow> readShapeRow(Database& database, ModelId id);

/// Before format 3, a model's file was known only by its name.
std::string fileNamedBy(const std::string& name);

}  // namespace pcl_copydetect
