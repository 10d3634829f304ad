#include <pcl_copydetect/attack.h>
#include <pcl_copydetect/evaluation.h>

#include "support/support.h"

namespace pcl_copydetect {
namespace {

using AttackSets = InFolder;

TEST_F(AttackSets, AreWrittenAndEvaluatedThroughThePublicApi) {
  save("models/stone.stl", samples::stone(1, 12));
  save("models/knot.stl", samples::knot(1));
  const Complaint fail = [](const std::string& message) { ADD_FAILURE() << message; };
  const AttackSet set{.models = "models", .output = "set", .attacks = {Attack("reorder"), Attack("similarity")}};
  EXPECT_EQ(writeAttackSet(set, fail), 4);
  EXPECT_THROW(writeAttackSet(set, fail), std::invalid_argument);

  const Evaluation evaluation = evaluate({.truth_file = "set/truth.tsv", .methods = {"default"}}, fail);
  const TopRates& rates = evaluation.copies.at(0).by_attack.at("all");
  EXPECT_EQ(rates.queries, 4);
  EXPECT_EQ(rates.top[0], 1);
  saveEvaluation(evaluation, ".");
  EXPECT_EQ(Json::parse(contentOf("evaluation.json"))["copies"]["default"]["fpr"], 0);
  EXPECT_THROW(evaluate({.truth_file = "set/truth.tsv", .methods = {"guess"}}, fail), Error);
  EXPECT_THROW(evaluate({.truth_file = "set/truth.tsv", .points = 3}, fail), Error);
}

}  // namespace
}  // namespace pcl_copydetect
