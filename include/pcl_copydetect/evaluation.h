#pragma once

#include <pcl_copydetect/files.h>
#include <pcl_copydetect/json.h>
#include <pcl_copydetect/progress.h>

#include <array>
#include <map>
#include <string>
#include <vector>

// Measures the methods on labelled files, such as those of writeAttackSet. In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Copies are ranked by default, lr, kurt, corr and usc; scans by default, rtf and rtf-unary.
std::vector<std::string> evaluationMethods();

struct EvaluationJob {
  /// Rows of a query, its model or "-", and optionally an attack, a category and a scan's true transform.
  std::string truth_file;
  /// More models than the truth file names.
  std::vector<FoundFile> models{};
  std::vector<std::string> methods = evaluationMethods();
  /// The sample sizes for CPD with KURT and CORR, and for LR. Each must be at least 4.
  std::size_t points = 2000, lr_points = 200;
  /// All queries are depth scans, and not only those whose attack is "scan".
  bool all_scans = false;
};

/// A line through points of x and y.
struct Curve {
  std::string name;
  std::vector<std::array<double, 2>> points;
};

/// The true and false positive rates at each threshold, and the threshold at which they are farthest apart.
struct Separation {
  Curve true_rate{"true positive rate", {}}, false_rate{"false positive rate", {}};
  double threshold = 0, tpr = 0, fpr = 0;
};

struct RankingQuality {
  double average_precision = 0, ndcg = 0;
  /// The best precision at a recall of at least 0, 0.1 and so on up to 1.
  std::array<double, 11> precisions{};
};

struct TopRates {
  std::size_t queries = 0;
  std::array<double, 3> top{};  ///< the shares with their model among the first 1, 2 and 5
};

struct CopyFigures {
  std::string method;
  /// Under "all" too.
  std::map<std::string, TopRates> by_attack;
  Separation separation;
};

/// Over the scans that have a true transform.
struct PoseFigures {
  std::size_t queries = 0;
  /// The share whose first match is their own model, in a pose that is right up to its symmetries.
  double right = 0;
  /// The median Hausdorff distance between the model as found and as it truly lies, in its radius. Under 0.1 is right,
  /// and a wrong model counts as infinite.
  double median_error = 0;
};

struct RetrievalFigures {
  std::string method;
  std::size_t queries = 0;
  /// Means over the queries.
  RankingQuality quality;
  PoseFigures poses;
};

struct Evaluation {
  std::vector<CopyFigures> copies;
  std::vector<RetrievalFigures> retrieval;
};

/// For a scan, the relevant models are those in the folder of its own, or in the folder that its category names. If
/// all models share one folder, only its own is. Throws Error if the job or its truth file is unusable.
Evaluation evaluate(const EvaluationJob& job, const Complaint& complain, const Progress& progress = {});

Json toJson(const Evaluation& evaluation);

/// Writes evaluation.json, and SVG plots of the rates and of precision against recall, into an existing folder.
void saveEvaluation(const Evaluation& evaluation, const std::filesystem::path& folder);

}  // namespace pcl_copydetect
