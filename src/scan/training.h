#pragma once

#include "catalogue/store.h"
#include "scan/appearance.h"
#include "scan/model_views.h"
#include "scan/neighbours.h"
#include "scan/tree_field.h"

namespace pcl_copydetect {

/// All that identification knows of a catalogue. Models are numbered alike throughout.
struct TrainedCatalogue {
  static constexpr std::size_t kMostModels = 30'000;

  /// Loads what is stored, and works out and stores what is not. The shared forest and the basis are made anew
  /// only when the catalogue has doubled or been mostly replaced; until then, new models go through the old ones.
  TrainedCatalogue(Store& store, const Progress& progress);

  std::vector<StoredModel> models;
  std::vector<ModelViews> views;
  TreeField field;
  ReliefBasis basis;
  std::vector<Appearance> appearances;
  NeighbourGraph graph;
};

}  // namespace pcl_copydetect
