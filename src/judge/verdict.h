#pragma once

#include <pcl_copydetect/compare.h>

#include <bitset>

#include "judge/deformed.h"

namespace pcl_copydetect {

/// A match, with the query's witnesses that it covers.
struct Finding : Match {
  std::bitset<Shape::kMostWitnesses> covered;
};

/// Puts regions into words and numbers. The rule treats the two shapes alike. `regions` must not be empty; it holds
/// either regions with evidence enough, or one without.
Finding judge(const Assembly& model, const Assembly& query, const std::vector<SharedRegion>& regions,
              bool exchange_roles);

Finding judgeDeformed(const Assembly& model, const Assembly& query, const DeformedRegion& region, bool exchange_roles);

Finding identicalFiles();

/// A flagged match of the cloud that the model's or the query's file holds beside a mesh, as a match of the files.
Finding withinScenes(Finding match, bool of_model, bool of_query);

/// The same match with the query as the model.
Match swapped(Match match);

}  // namespace pcl_copydetect
