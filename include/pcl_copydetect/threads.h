#pragma once

#include <cstddef>
#include <functional>

// The library works on as many threads as OpenMP offers: one a core, or OMP_NUM_THREADS. No result depends on that.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// While it lives, the calls that this thread makes use at most `threads` threads, this one included. Other threads'
/// calls are not affected. 0 changes nothing, and of nested limits the innermost holds.
///
/// It is OpenMP's own setting, so it also holds for PCL's and your own parallel loops.
class ThreadLimit {
 public:
  [[nodiscard]] explicit ThreadLimit(unsigned int threads);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

 private:
  int before_;
};

/// Calls body(i) for each i below count, starting them in order, on all threads that are or become idle. Loops may
/// nest. An exception stops the loop, and that of the lowest i is thrown on.
void parallelFor(std::size_t count, const std::function<void(std::size_t)>& body);

/// Gives the PCL-style classes their setNumberOfThreads.
class Threaded {
 public:
  /// The most threads that this object's calls use. 0, the default, leaves that to OpenMP or a ThreadLimit.
  void setNumberOfThreads(unsigned int threads = 0) { threads_ = threads; }
  unsigned int getNumberOfThreads() const { return threads_; }

 private:
  unsigned int threads_ = 0;
};

}  // namespace pcl_copydetect
