#include "report/metrics.h"

#include <gtest/gtest.h>

#include <cmath>

namespace pcl_copydetect {
namespace {

TEST(Metrics, HaveTheirTextbookValues) {
  const RankingQuality quality = qualityOf({true, false, true, false});
  EXPECT_DOUBLE_EQ(quality.average_precision, (1 + 2.0 / 3) / 2);
  EXPECT_DOUBLE_EQ(quality.ndcg, 1.5 / (1 + 1 / std::log2(3)));
  EXPECT_DOUBLE_EQ(quality.precisions[5], 1);
  EXPECT_DOUBLE_EQ(quality.precisions[6], 2.0 / 3);

  EXPECT_DOUBLE_EQ(chanceInTop({9, 5, 5, 5, 5}, 2, 1), 0);
  EXPECT_DOUBLE_EQ(chanceInTop({9, 5, 5, 5, 5}, 2, 2), 0.25);

  const Separation best = separate({0.9, 0.8, 0.7, 0.2}, {0.75, 0.5, 0.4, 0.3, 0.1});
  EXPECT_EQ(std::tuple(best.threshold, best.tpr, best.fpr), std::tuple(0.7, 0.75, 0.2));
}

}  // namespace
}  // namespace pcl_copydetect
