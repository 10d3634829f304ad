#pragma once

#include <pcl_copydetect/catalogue.h>

#include <vector>

#include "catalogue/database.h"

// Catalogues that are made anew from the shapes that they hold.
namespace pcl_copydetect {

/// Brings a file of format 1 up to date, in one step that a crash cannot split. If the file is read-only it stays as it
/// is, and a stand-in for it is returned.
std::unique_ptr<Database> migrate(const std::filesystem::path& file);

struct Repair {
  /// The models whose shapes were damaged.
  std::vector<CatalogueEntry> lost;
  /// Whether models may be gone of which not even the name is left.
  bool incomplete = false;
  /// A copy of the damaged file, if anything is lost.
  std::string kept_as;
};

/// Nothing if the file is sound, or is no catalogue. Only its first page is checked unless `thorough`.
std::optional<Repair> repairIfDamaged(const std::filesystem::path& file, bool thorough);

}  // namespace pcl_copydetect
