#pragma once

#include <pcl_copydetect/error.h>
#include <pcl_copydetect/progress.h>
#include <pcl_copydetect/threads.h>

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include <pcl_copydetect/files.h>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Runs work(i) for each item on all threads, and hands the results to deliver(i, result) one at a time and in order,
/// while the other threads work on. An item that fails is reported in its turn, to fail(i, message) or fail(message),
/// and ends nothing.
template <typename Work, typename Deliver, typename Fail>
void runBatch(std::size_t count, const Work& work, const Deliver& deliver, const Fail& fail,
              const Progress& progress = {}) {
  using Outcome = std::pair<std::optional<decltype(work(0))>, std::string>;
  std::map<std::size_t, Outcome> waiting;
  std::size_t due = 0;
  bool delivering = false, failed = false;
  std::mutex mutex;
  std::condition_variable advanced;
  const auto run = [&](std::size_t i) {
    // Results must not pile up behind a slow item or a slow disk.
    constexpr std::size_t kMostAhead = 2048;
    std::unique_lock<std::mutex> lock(mutex);
    advanced.wait(lock, [&] { return i < due + kMostAhead || failed; });
    lock.unlock();
    Outcome outcome;
    try {
      outcome.first.emplace(work(i));
    } catch (const Error& error) {
      outcome.second = error.what();
    } catch (const std::bad_alloc&) {
      outcome.second = "there is not enough memory for item " + std::to_string(i + 1);
    }
    lock.lock();
    waiting.emplace(i, std::move(outcome));
    if (std::exchange(delivering, true)) return;
    while (auto next = waiting.extract(due)) {
      lock.unlock();
      if (auto& [result, message] = next.mapped(); result) {
        deliver(next.key(), std::move(*result));
      } else if constexpr (std::is_invocable_v<Fail, std::size_t, std::string>) {
        fail(next.key(), message);
      } else {
        fail(message);
      }
      if (progress && !progress(next.key() + 1, count)) throw Cancelled();
      lock.lock();
      ++due;
      advanced.notify_all();
    }
    delivering = false;
  };
  parallelFor(count, [&](std::size_t i) {
    try {
      run(i);
    } catch (...) {
      const std::lock_guard<std::mutex> lock(mutex);
      failed = true;
      advanced.notify_all();
      throw;
    }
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
