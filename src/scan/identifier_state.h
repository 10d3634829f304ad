#pragma once

#include <pcl_copydetect/identify.h>

#include "scan/known_models.h"

namespace pcl_copydetect {

struct Identifier::State {
  explicit State(Catalogue owner) : catalogue(std::move(owner)) {}

  /// Loaded again whenever the catalogue has changed.
  std::shared_ptr<const KnownModels> current(const Progress& progress = {}) {
    const std::lock_guard lock(mutex);
    if (const std::int64_t now = Store::of(catalogue).revision(); !models || now != revision) {
      models.reset();
      models = std::make_shared<KnownModels>(Store::of(catalogue), progress);
      revision = now;
    }
    return models;
  }

  Catalogue catalogue;
  std::mutex mutex;
  std::int64_t revision = 0;
  std::shared_ptr<const KnownModels> models;
};

inline IdentifyOptions checked(const IdentifyOptions& options) {
  if (options.scale && !(*options.scale > 0 && std::isfinite(*options.scale)))
    throw Error("the scale must be positive");
  return options;
}

}  // namespace pcl_copydetect
