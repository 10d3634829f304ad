#pragma once

#include <pcl_copydetect/identify.h>

#include "scan/candidates.h"
#include "scan/training.h"

namespace pcl_copydetect {

struct Ranking {
  std::vector<float> scores;
  std::vector<ModelFit> fits;
};

/// A score for each of the catalogue's models, of which there must be one, and the fits that were tried.
Ranking rank(const Scan& scan, const TrainedCatalogue& trained, const IdentifyOptions& options);

}  // namespace pcl_copydetect
