#pragma once

#include <pcl_copydetect/identify.h>

#include "scan/scan.h"
#include "scan/verification.h"

namespace pcl_copydetect {

/// Ranks all models for a scan of one object, and verifies the best.
std::vector<Candidate> identifyLone(const KnownModels& models, const Scan& scan, const IdentifyOptions& options);

}  // namespace pcl_copydetect
