#pragma once

#include <cstddef>
#include <functional>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Told how far a long call has come, from one thread at a time. Return false to make the call throw Cancelled.
using Progress = std::function<bool(std::size_t done, std::size_t total)>;

}  // namespace pcl_copydetect
