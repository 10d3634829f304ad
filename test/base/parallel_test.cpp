#include "base/parallel.h"

#include <omp.h>

#include <thread>

#include "support/support.h"

namespace pcl_copydetect {
namespace {

class Loops : public testing::Test {
 protected:
  void SetUp() override { omp_set_num_threads(4); }
  void TearDown() override { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

TEST_F(Loops, NestAroundLazyValuesAndVisitEachItemOnce) {
  for (int round = 0; round < 200; ++round) {
    std::array<std::atomic<int>, 96> visits{};
    const Lazy<int> shared;
    const auto make = [&] {
      parallelFor(32, [&](std::size_t i) { ++visits[64 + i]; });
      return 1;
    };
    parallelFor(2, [&](std::size_t half) {
      parallelFor(32, [&](std::size_t i) { visits[32 * half + i] += shared.get(make); });
    });
    ASSERT_EQ(std::count(visits.begin(), visits.end(), 1), 96);
  }
}

TEST_F(Loops, IdleThreadsJoinAnInnerLoop) {
  std::atomic<int> arrived{0};
  parallelFor(2, [&](std::size_t outer) {
    // No item ends before all three have begun.
    parallelFor(3 * outer, [&](std::size_t) {
      for (++arrived; arrived < 3;) std::this_thread::yield();
    });
  });
  EXPECT_EQ(arrived, 3);
}

TEST_F(Loops, TheFirstFailureInOrderIsThrown) {
  std::atomic<bool> later_failed{false};
  const auto body = [&](std::size_t i) {
    if (i == 0) return;
    while (i == 1 && !later_failed) std::this_thread::yield();
    later_failed = true;
    throw Error(std::to_string(i));
  };
  EXPECT_EQ(errorOf([&] { parallelFor(100, body); }), "1");
}

}  // namespace
}  // namespace pcl_copydetect
