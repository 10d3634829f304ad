#pragma once

#include "catalogue/store.h"

namespace pcl_copydetect {

/// Shortlists a catalogue's models and judges each as `compare` does. The result is best first.
std::vector<Hit> search(Store& store, const Described& query, std::size_t top);

/// Sorts hits best first and keeps `top`, with one for each name.
void keepBest(std::vector<Hit>& hits, std::size_t top);

}  // namespace pcl_copydetect
