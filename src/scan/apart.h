#pragma once

#include <pcl_copydetect/identify.h>

#include "scan/known_models.h"

namespace pcl_copydetect {

/// The objects that stand apart on a plane. This needs neither a scale nor the sensor's place.
std::vector<SceneObject> objectsApart(const KnownModels& models, const Geometry& frame, const IdentifyOptions& options);

}  // namespace pcl_copydetect
