#pragma once

#include <memory>
#include <unordered_map>

#include "align/model_surface.h"
#include "scan/training.h"

namespace pcl_copydetect {

/// A trained catalogue, and what is worked out for a model only once a scan calls for it.
class KnownModels {
 public:
  KnownModels(Store& store, const Progress& progress);

  std::size_t size() const { return trained.models.size(); }
  const Mesh& mesh(std::size_t model) const { return trained.views[model].fine; }
  const Frame& frame(std::size_t model) const { return trained.views[model].frame; }
  /// That which a `share` of the models stay under, in their own units.
  double diameter(double share) const {
    return diameters_[std::lround(share * static_cast<double>(diameters_.size() - 1))];
  }
  std::size_t numberOf(const std::string& name) const;
  const TriangleTree& tree(std::size_t model) const;
  std::shared_ptr<const ModelSurface> surface(std::size_t model) const;

  const TrainedCatalogue trained;

 private:
  std::vector<double> diameters_;
  std::vector<Lazy<TriangleTree>> trees_;
  mutable std::mutex mutex_;
  mutable std::unordered_map<std::size_t, std::shared_ptr<Lazy<ModelSurface>>> surfaces_;
};

}  // namespace pcl_copydetect
