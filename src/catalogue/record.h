#pragma once

#include <pcl_copydetect/catalogue.h>

#include "describe/marks.h"
#include "describe/whole_codes.h"
#include "shortlist/code_tree.h"
#include "shortlist/votes.h"

namespace pcl_copydetect {

struct StoredModel : CatalogueEntry {
  ModelId id = 0;
  /// Whatever tells the indexer that the source has not changed.
  std::string stamp;
  WholeCodes codes{};
  Marks marks{};
};

/// A model made ready for saving. That is nearly all the work of indexing, and needs no catalogue.
struct Record {
  Record(std::string name, const Geometry& cleaned_geometry, std::string stamp = "");

  StoredModel model;
  std::string packed;
  std::vector<TriangleKey> keys;
  std::vector<LabelledCode> balls;  ///< labelled by place alone
};

}  // namespace pcl_copydetect
