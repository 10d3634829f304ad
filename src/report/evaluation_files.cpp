#include <fmt/format.h>
#include <pcl_copydetect/evaluation.h>

#include "report/metrics.h"

namespace pcl_copydetect {

Json toJson(const Evaluation& evaluation) {
  Json copies = Json::object(), retrieval = Json::object();
  for (const auto& [method, by_attack, separation] : evaluation.copies) {
    Json attacks = Json::object();
    for (const auto& [attack, rates] : by_attack) {
      attacks[attack] = {
          {"queries", rates.queries}, {"top1", rates.top[0]}, {"top2", rates.top[1]}, {"top5", rates.top[2]}};
    }
    copies[method] = {{"attacks", attacks},
                      {"threshold", separation.threshold},
                      {"tpr", separation.tpr},
                      {"fpr", separation.fpr},
                      {"tpr_curve", separation.true_rate.points},
                      {"fpr_curve", separation.false_rate.points}};
  }
  for (const auto& [method, queries, quality, poses] : evaluation.retrieval) {
    retrieval[method] = {{"queries", queries},
                         {"map", quality.average_precision},
                         {"ndcg", quality.ndcg},
                         {"precision", quality.precisions}};
    if (poses.queries > 0)
      retrieval[method]["poses"] = {
          {"queries", poses.queries}, {"right", poses.right}, {"median_error", poses.median_error}};
  }
  return {{"copies", copies}, {"retrieval", retrieval}};
}

void saveEvaluation(const Evaluation& evaluation, const std::filesystem::path& folder) {
  replaceFile(folder / "evaluation.json", toLine(toJson(evaluation)) + "\n");
  for (const auto& [method, by_attack, best] : evaluation.copies) {
    const std::string title = fmt::format("{}: the rates are farthest apart at {:.5g}", method, best.threshold);
    replaceFile(folder / fmt::format("rates-{}.svg", method),
                plotAsSvg(title, "threshold", {best.true_rate, best.false_rate}));
  }
  std::vector<Curve> curves;
  for (const auto& [method, queries, quality, poses] : evaluation.retrieval) {
    Curve& curve = curves.emplace_back(Curve{method, {}});
    for (const double precision : quality.precisions)
      curve.points.push_back({static_cast<double>(curve.points.size()) / 10, precision});
  }
  if (!curves.empty())
    replaceFile(folder / "precision-recall.svg", plotAsSvg("Precision against recall", "recall", curves));
}

}  // namespace pcl_copydetect
