#pragma once

#include <pcl_copydetect/geometry.h>

#include <string>
#include <string_view>

namespace pcl_copydetect {

enum class Verdict {
  kDifferent,     ///< no alignment makes them one surface
  kInconclusive,  ///< what they share is too plain or too sparse to be evidence
  kPartial,       ///< a substantial, distinctive part is the same surface
  kCopy,          ///< nearly all of each surface is the other's
};

std::string_view toString(Verdict verdict);

/// A verdict on a query against a model, with its evidence.
struct Match {
  Verdict verdict = Verdict::kDifferent;
  /// From 0 to 1: above a half for `copy` and `partial`, and higher the larger and closer the shared surface is.
  double score = 0;
  /// The shares of each surface that lie within `tolerance` of the other.
  double query_coverage = 0, model_coverage = 0;
  /// The median distance between the shared surfaces, and the distance up to which they count as shared, both as
  /// shares of the smaller shape's radius.
  double residual = 0, tolerance = 0;
  /// What was done to the model: the query's size over the model's, and factors along three axes whose product is 1.
  double scale = 1;
  Eigen::Vector3d stretch = Eigen::Vector3d::Ones();
  bool mirrored = false;
  /// From the query's coordinates to the model's: a similarity, unless there is a stretch.
  Eigen::Affine3d transform = Eigen::Affine3d::Identity();
  bool identical_files = false;
  /// The two have the same triangles, though perhaps moved or disturbed.
  bool same_triangles = false;
  /// The query is turned or shifted by more than the tolerance.
  bool moved = false;
  /// Why the verdict is `inconclusive`.
  std::string reason;

  bool flagged() const { return verdict >= Verdict::kPartial; }
};

/// Is `query` a copy of `model`? Swapping the two gives the same verdict. Throws Error if either has no extent.
Match compare(const Geometry& model, const Geometry& query);

/// The match in one sentence, such as "partial: 97% of the query is 58% of the model, mirrored and scaled by 25.4".
std::string describe(const Match& match);

/// What was done to the model to give the query, in a word or a few each: "identical bytes", "re-exported", "moved",
/// "mirrored", "scaled by 2", "stretched by 10%", "remeshed", "noised or smoothed", "cut" or "added to".
std::vector<std::string> changesIn(const Match& match);

/// The distance from each of the query's points, once moved by `transform`, to the model's surface, in the model's
/// units.
std::vector<float> distancesToModel(const Geometry& model, const Geometry& query, const Eigen::Affine3d& transform);

}  // namespace pcl_copydetect
