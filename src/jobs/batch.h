#pragma once

#include <map>
#include <optional>
#include <utility>

#include "base/parallel.h"
#include "jobs/files.h"

namespace pcl_copydetect {

/// Runs work(i) for each item on all threads, and hands the results to deliver(i, result) one at a time and in order,
/// while the other threads work on. An item that fails is reported in its turn and ends nothing.
template <typename Work, typename Deliver>
void runBatch(std::size_t count, const Work& work, const Deliver& deliver, const Complaint& complain,
              const Progress& progress = {}) {
  using Outcome = std::pair<std::optional<decltype(work(0))>, std::string>;
  std::map<std::size_t, Outcome> waiting;
  std::size_t due = 0;
  bool delivering = false;
  std::mutex mutex;
  parallelFor(count, [&](std::size_t i) {
    Outcome outcome;
    try {
      outcome.first.emplace(work(i));
    } catch (const Error& error) {
      outcome.second = error.what();
    }
    std::unique_lock<std::mutex> lock(mutex);
    waiting.emplace(i, std::move(outcome));
    if (std::exchange(delivering, true)) return;
    while (auto next = waiting.extract(due)) {
      lock.unlock();
      next.mapped().first ? deliver(next.key(), std::move(*next.mapped().first)) : complain(next.mapped().second);
      if (progress && !progress(next.key() + 1, count)) throw Cancelled();
      lock.lock();
      ++due;
    }
    delivering = false;
  });
}

/// work(), or nothing if it fails on a file that was doubtful.
template <typename Work>
auto unlessDoubtful(const FoundFile& file, const Work& work) -> std::optional<decltype(work())> {
  try {
    return std::optional<decltype(work())>(std::in_place, work());
  } catch (const Error&) {
    if (!file.doubtful) throw;
    return std::nullopt;
  }
}

}  // namespace pcl_copydetect
