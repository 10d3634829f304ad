#pragma once

#include "describe/described.h"
#include "judge/evidence.h"

namespace pcl_copydetect {

enum class Effort {
  /// Whole shapes only.
  kWhole,
  /// Also parts, with the model's sparse balls, as a catalogue stores them.
  kParts,
  /// Also with the roles swapped, which finds a small query in a large model.
  kEverything,
};

/// The pose that explains most of the two surfaces. It tries the cheapest guesses first, and stops once one shape
/// lies wholly on the other. A mirror or a stretch is used only where it fits clearly better.
Evidence bestAlignment(const Described& model, const Described& query, Effort effort);

}  // namespace pcl_copydetect
