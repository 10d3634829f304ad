#include "base/parallel.h"

#include <omp.h>
#include <pcl_copydetect/threads.h>

#include <exception>

namespace pcl_copydetect {
namespace {

class SharedLoop {
 public:
  SharedLoop(std::size_t count, const std::function<void(std::size_t)>& body) : count_(count), body_(body) {}

  void work() {
    for (std::size_t i = next_++; i < count_; i = next_++) {
      try {
        body_(i);
      } catch (...) {
        next_ = count_;
        const std::lock_guard<std::mutex> lock(mutex_);
        if (!failure_ || i < failed_at_) std::tie(failure_, failed_at_) = std::pair(std::current_exception(), i);
      }
    }
  }

  /// Each thread that takes up the offer repeats it, so a team that is busy pays for one task only.
  void workAndOffer() {
    if (next_ + 1 < count_) {
#pragma omp task
      workAndOffer();
    }
    work();
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::size_t count_;
  const std::function<void(std::size_t)>& body_;
  std::atomic<std::size_t> next_{0};
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::size_t failed_at_ = 0;
};

}  // namespace

ThreadLimit::ThreadLimit(unsigned int threads) : before_(omp_get_max_threads()) {
  const auto offered = static_cast<unsigned int>(std::max(before_, omp_get_num_procs()));
  if (threads > 0) omp_set_num_threads(static_cast<int>(std::min(threads, offered)));
}

ThreadLimit::~ThreadLimit() {
  omp_set_num_threads(before_);
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 1) return body(0);
  SharedLoop loop(count, body);
  if (omp_get_num_threads() > omp_get_max_threads()) {
    // The whole team could take up an offer, and that is more than this thread's limit.
    loop.work();
  } else if (omp_get_num_threads() > 1) {
    // In a task of its own, a thread that waits here cannot take up an outer loop while it holds that loop's locks.
#pragma omp task if (false) shared(loop)
#pragma omp taskgroup
    loop.workAndOffer();
  } else {
#pragma omp parallel if (count > 0)
    loop.work();
  }
  loop.rethrow();
}

}  // namespace pcl_copydetect
