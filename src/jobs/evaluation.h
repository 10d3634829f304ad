#pragma once

#include <map>

#include "jobs/files.h"
#include "report/metrics.h"

namespace pcl_copydetect {

struct EvaluationJob {
  /// Rows of a query, its model or "-", and optionally an attack, a category and a scan's true transform.
  std::string truth_file;
  /// More models than the truth file names.
  std::vector<FoundFile> models;
  /// Of default, lr, kurt, corr, usc, rtf and rtf-unary.
  std::vector<std::string> methods;
  /// The sample sizes for CPD with KURT and CORR, and for LR.
  std::size_t points = 2000, lr_points = 200;
  /// All queries are depth scans, and not only those whose attack is "scan".
  bool all_scans = false;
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
  /// The median poseError, in which a wrong model counts as infinite.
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
/// all models share one folder, only its own is.
Evaluation evaluate(const EvaluationJob& job, const Complaint& complain, const Progress& progress);

}  // namespace pcl_copydetect
