#include "scan/known_models.h"

namespace pcl_copydetect {

KnownModels::KnownModels(Store& store, const Progress& progress) : trained(store, progress), trees_(size()) {
  for (const ModelViews& views : trained.views) diameters_.push_back(diameterOf(views.coarse) * views.frame.radius);
  std::ranges::sort(diameters_);
}

std::size_t KnownModels::numberOf(const std::string& name) const {
  return std::ranges::find(trained.models, name, &StoredModel::name) - trained.models.begin();
}

const TriangleTree& KnownModels::tree(std::size_t model) const {
  return trees_[model].get([&] { return TriangleTree(mesh(model).vertices, mesh(model).triangles); });
}

std::shared_ptr<const ModelSurface> KnownModels::surface(std::size_t model) const {
  // Each takes nearly a megabyte.
  constexpr std::size_t kMostHeld = 512;
  std::unique_lock lock(mutex_);
  if (surfaces_.size() >= kMostHeld && !surfaces_.contains(model)) surfaces_.clear();
  const auto held = surfaces_.try_emplace(model, std::make_shared<Lazy<ModelSurface>>()).first->second;
  lock.unlock();
  return {held, &held->get([&] { return ModelSurface(mesh(model), frame(model).radius); })};
}

}  // namespace pcl_copydetect
