#include <omp.h>
#include <pcl_copydetect/threads.h>

#include <future>
#include <set>
#include <thread>

#include "base/parallel.h"
#include "support/support.h"

namespace pcl_copydetect {
namespace {

/// How many threads take part in nested loops whose items leave time for all to join.
std::size_t threadsAtWork() {
  std::set<std::thread::id> threads;
  std::mutex mutex;
  parallelFor(4, [&](std::size_t /*outer*/) {
    parallelFor(8, [&](std::size_t /*inner*/) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      const std::scoped_lock lock(mutex);
      threads.insert(std::this_thread::get_id());
    });
  });
  return threads.size();
}

class ThreadLimits : public testing::Test {
 protected:
  void SetUp() override { omp_set_num_threads(4); }
  void TearDown() override { omp_set_num_threads(before_); }

  int before_ = omp_get_max_threads();
};

TEST_F(ThreadLimits, NestAndEndWithTheirScope) {
  {
    const ThreadLimit two(2), unchanged(0);
    EXPECT_LE(threadsAtWork(), 2);
    {
      const ThreadLimit one(1);
      EXPECT_EQ(threadsAtWork(), 1);
    }
    EXPECT_EQ(omp_get_max_threads(), 2);
  }
  EXPECT_EQ(omp_get_max_threads(), 4);
  const ThreadLimit absurd(UINT_MAX);
  EXPECT_EQ(omp_get_max_threads(), std::max(4, omp_get_num_procs()));
}

TEST_F(ThreadLimits, LeaveOtherThreadsAlone) {
  const int usual = std::async(std::launch::async, omp_get_max_threads).get();
  const ThreadLimit one(1);
  EXPECT_EQ(std::async(std::launch::async, omp_get_max_threads).get(), usual);
}

TEST_F(ThreadLimits, HoldInsideATeamWithIdleThreads) {
  parallelFor(2, [](std::size_t i) {
    if (i == 0) return;
    const ThreadLimit one(1);
    EXPECT_EQ(threadsAtWork(), 1);
  });
}

}  // namespace
}  // namespace pcl_copydetect
