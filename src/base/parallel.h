#pragma once

#include <pcl_copydetect/error.h>
#include <pcl_copydetect/progress.h>
#include <pcl_copydetect/threads.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <mutex>

namespace pcl_copydetect {

constexpr std::size_t chunkCount(std::size_t count, std::size_t chunk) {
  return (count + chunk - 1) / chunk;
}

/// Calls body(begin, end) on runs of `chunk` items. The runs do not depend on the number of threads, so neither do
/// sums that are kept for each run and added in order.
template <typename Body>
void parallelChunks(std::size_t count, std::size_t chunk, const Body& body) {
  parallelFor(chunkCount(count, chunk), [&](std::size_t i) { body(i * chunk, std::min(count, (i + 1) * chunk)); });
}

/// Counts finished steps from any thread for a Progress callback.
class ProgressCounter {
 public:
  ProgressCounter(Progress progress, std::size_t total) : progress_(std::move(progress)), total_(total) {}

  void step() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (progress_ && !progress_(++done_, total_)) throw Cancelled();
  }

 private:
  Progress progress_;
  std::size_t total_;
  std::size_t done_ = 0;
  std::mutex mutex_;
};

/// A value that the first thread to need it computes.
template <typename Value>
class Lazy {
 public:
  template <typename Make>
  const Value& get(const Make& make) const {
    if (!ready_.load(std::memory_order_acquire)) {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!ready_.load(std::memory_order_relaxed)) {
        value_ = make();
        ready_.store(true, std::memory_order_release);
      }
    }
    return value_;
  }

 private:
  mutable std::atomic<bool> ready_{false};
  mutable std::mutex mutex_;
  mutable Value value_{};
};

}  // namespace pcl_copydetect
