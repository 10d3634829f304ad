#pragma once

#include <benchmark/benchmark.h>

#include <chrono>

#include "support/process.h"

namespace pcl_copydetect {

/// The best of up to five runs, fewer if they are slow.
template <typename Work>
double secondsOf(const Work& work) {
  using Clock = std::chrono::steady_clock;
  double best = INFINITY, spent = 0;
  for (int round = 0; round < 5 && spent < 1.5; ++round) {
    const auto start = Clock::now();
    work();
    const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

/// Makes `work` the benchmark's time, and returns it.
template <typename Work>
double timeAs(benchmark::State& state, const Work& work) {
  const double seconds = secondsOf(work);
  while (state.KeepRunning()) state.SetIterationTime(seconds);
  return seconds;
}

inline void runOrThrow(const std::string& arguments) {
  const Finished finished = run(arguments);
  if (finished.status != 0) throw Error(finished.err);
}

/// A stone of about that many triangles.
inline Geometry meshOfSize(std::int64_t triangles) {
  return samples::stone(7, static_cast<int>(std::sqrt(triangles / 4)));
}

}  // namespace pcl_copydetect

#define TIMED(function, name) \
  BENCHMARK(function)->Name(name)->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond)
