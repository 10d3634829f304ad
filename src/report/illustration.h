#pragma once

#include "report/page_parts.h"

namespace pcl_copydetect::reports {

struct IllustrationOptions {
  /// Several sides and close-ups, and not only one small pair.
  bool in_full = true;
  /// The most triangles of each shape that are embedded; 0 for none.
  std::size_t embedded = 0;
};

/// How alike two shapes' triangles are.
struct Meshing {
  /// Of the places on the shared surface, the share at which the two have one triangle. Nothing if that cannot be told.
  std::optional<float> same_triangles;
  /// Their triangles are joined in the same way all over.
  bool same_connectivity = false;
  bool both_meshes = false;
};

/// What a report takes from a finding's shapes.
struct Illustration {
  Exhibit model, query;
  /// Strips of them, the most telling first. Empty if a shape could not be read.
  std::vector<Html> pictures{};
  std::optional<Meshing> meshing{};
};

/// Loads the item's shapes and draws them.
Illustration illustrate(const ReportItem& item, const IllustrationOptions& options);

}  // namespace pcl_copydetect::reports
