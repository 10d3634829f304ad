#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pcl_copydetect/evaluation.h>

#include <boost/algorithm/string/split.hpp>
#include <filesystem>

#include "commands/commands.h"
#include "common/output.h"

namespace pcl_copydetect::tools {
namespace {

void showTables(const Evaluation& evaluation) {
  if (!evaluation.copies.empty()) {
    std::string heading = fmt::format("{:20}{:>8}", "Top-1/2/5, %", "queries");
    for (const CopyFigures& figures : evaluation.copies) heading += fmt::format("{:>14}", figures.method);
    show(heading);
    for (const auto& [attack, first] : evaluation.copies[0].by_attack) {
      std::string row = fmt::format("{:20}{:8}", attack, first.queries);
      for (const CopyFigures& figures : evaluation.copies) {
        const auto& top = figures.by_attack.at(attack).top;
        row += fmt::format("{:>14}", fmt::format("{:.0f}/{:.0f}/{:.0f}", 100 * top[0], 100 * top[1], 100 * top[2]));
      }
      show(row);
    }
    print(fmt::format("\n{:12}{:>12}{:>8}{:>8}", "method", "threshold", "TPR", "FPR"));
  }
  for (const auto& [method, by_attack, best] : evaluation.copies) {
    show(fmt::format("{:12}{:12.5g}{:8.4f}{:8.4f}", method, best.threshold, best.tpr, best.fpr));
  }
  if (evaluation.retrieval.empty()) return;
  const bool posed = evaluation.retrieval[0].poses.queries > 0;
  print(fmt::format("\n{:12}{:>12}{:>8}{:>8}{}", "retriever", "scans", "MAP", "NDCG",
                    posed ? "  right poses  median error" : ""));
  for (const auto& [method, queries, quality, poses] : evaluation.retrieval) {
    show(fmt::format("{:12}{:12}{:8.3f}{:8.3f}{}", method, queries, quality.average_precision, quality.ndcg,
                     posed ? fmt::format("{:13.3f}{:14.3f}", poses.right, poses.median_error) : ""));
  }
}

}  // namespace

int evaluate(const Arguments& arguments) {
  CommandLine line(
      "pcl_copydetect evaluate TRUTH [options]",
      "Measures the methods on labelled files. Each line of TRUTH has a query, its model (or - for none),\n"
      "and optionally an attack, a category and a scan's true transform; `attack` writes such a file.\n"
      "Copies are ranked by default, lr, kurt, corr and usc; scans by default, rtf and rtf-unary, whose poses\n"
      "are scored too. The paper's measures run CPD on every pair of a query and a model, so that their time\n"
      "grows with both numbers.",
      "pcl_copydetect evaluate set/truth.tsv --output figures/");
  EvaluationJob job;
  const Arguments known = evaluationMethods();
  Arguments models;
  std::string methods, output;
  int points = 2000, lr_points = 200;
  bool json = false;
  line.option("models", "PATH", models, "more models to rank among; may be repeated");
  line.option("methods", "A,B", methods, "the methods to measure (default: all)");
  line.option("points", "N", points, "the vertices that KURT and CORR get of each shape (default 2000)");
  line.option("lr-points", "N", lr_points, "the vertices that LR gets of each shape (default 200)");
  line.flag("scans", job.all_scans, "all queries are depth scans, not only those whose attack is `scan`");
  line.option("output", "FOLDER", output, "save evaluation.json and SVG plots here");
  line.flag("json", json, "write JSON instead of tables");
  job.truth_file = line.parse(arguments, 1, 1)[0];
  if (line.given("methods")) boost::split(job.methods, methods, [](char c) { return c == ','; });
  for (const std::string& method : job.methods) {
    require(std::count(known.begin(), known.end(), method) > 0,
            fmt::format("--methods takes some of {}", fmt::join(known, ",")));
  }
  require(points >= 4 && lr_points >= 4, "--points and --lr-points must be at least 4");
  std::tie(job.points, job.lr_points) = std::pair(points, lr_points);
  job.models = findFiles(models, complain);
  if (!output.empty()) std::filesystem::create_directories(output);

  const Evaluation evaluation = pcl_copydetect::evaluate(job, complain, showProgress("evaluating"));
  json ? print(toLine(toJson(evaluation))) : showTables(evaluation);
  if (!output.empty()) saveEvaluation(evaluation, output);
  return kDone;
}

}  // namespace pcl_copydetect::tools
