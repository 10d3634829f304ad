#pragma once

#include <pcl_copydetect/compare.h>
#include <pcl_copydetect/cpd.h>
#include <pcl_copydetect/hem.h>

// The published method: CPD on the files' own vertices, and three measures of its matrix P. The model is X, with N
// points, and the query is Y, with M.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// The paper's thresholds.
constexpr double kLeastCorr = 0.9951, kMostLr = 0.0006;

enum class Downsampling { kNone, kRandom, kHem };

std::string_view toString(Downsampling downsampling);

struct PaperOptions {
  Downsampling downsampling = Downsampling::kNone;
  /// The share of the points that random downsampling keeps.
  double rate = 0.05;
  HemOptions hem;
  /// Whatever else is asked, larger clouds are thinned to this at random.
  std::size_t most_points = 100'000;
  /// T: LR is worked out on slices of about this many points. 0 leaves LR out.
  std::size_t segment_points = 3000;
  std::uint64_t seed = 0;
};

struct PaperMeasures {
  /// The mean of P's low-rank part: near 0 for a copy. It is at most 1 / M for any pair, so M times it says more.
  double lr = 0, lr_times_m = 0;
  /// The mean kurtosis of P's columns, and its share of M - 2 + 1 / (M - 1), which identical clouds reach.
  double kurt = 0, kurt_share = 0;
  /// The correlation of the query's points with the model's that they most probably are.
  double corr = 0;
  /// What was measured, after any downsampling.
  std::size_t model_points = 0, query_points = 0, segments = 0;
  Downsampling downsampling = Downsampling::kNone;
  CpdResult registration;
};

/// CPD starts from `start`, from the query to the model, if that is given. Throws Error as alignByCpd does.
PaperMeasures measureByPaper(const Geometry& model, const Geometry& query, const PaperOptions& options = {},
                             const std::optional<Eigen::Affine3d>& start = std::nullopt);

/// The paper's verdict: `copy` if both thresholds are met, and otherwise `different`. The score is CORR. Unrelated
/// shapes pass these thresholds too often for this to be evidence.
Match judgeByPaper(const Geometry& model, const Geometry& query, const PaperMeasures& measures);

enum class CompareMethod {
  kDefault,
  kDefaultWithMeasures,  ///< the measures are taken from the default method's pose, and do not change its verdict
  kPaper,
};

struct Comparison : Match {
  std::optional<PaperMeasures> measures;
};

Comparison compare(const Geometry& model, const Geometry& query, CompareMethod method,
                   const PaperOptions& options = {});

/// P and its low-rank part for up to `points` of each shape, sorted by x, y and z so that a match is a diagonal band.
struct PaperMatrices {
  Eigen::MatrixXd p, low_rank;
};
PaperMatrices paperMatrices(const Geometry& model, const Geometry& query, const Eigen::Affine3d& start,
                            std::size_t points = 500);

}  // namespace pcl_copydetect
