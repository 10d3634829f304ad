#pragma once

#include <pcl_copydetect/geometry.h>

#include <string>
#include <string_view>

namespace [[gnu::visibility("default")]] pcl_copydetect {

enum class Verdict {
  kDifferent,     ///< they share no more than unrelated models can
  kInconclusive,  ///< they coincide, but are too plain, noisy or sparse for that to be evidence
  kPartial,       ///< they share distinctive surface, but one has more, is in pieces, modified or deformed
  kCopy,          ///< nearly all of each surface is the other's
};

std::string_view toString(Verdict verdict);

enum class Relation {
  kSame,      ///< nearly all of each is the other's
  kContains,  ///< the query holds the whole model
  kPiece,     ///< the query is a piece of the model
  kOverlap,   ///< each has much that the other lacks
};

std::string_view toString(Relation relation);

/// A piece of surface that both shapes have, and that one transform lays on itself.
struct Region {
  /// From the query's coordinates to the model's.
  Eigen::Affine3d transform = Eigen::Affine3d::Identity();
  double query_coverage = 0, model_coverage = 0;
  /// The objects that it lies in, if the files name them.
  std::string query_part, model_part;
};

/// One place, in the query's coordinates and in the model's.
struct Landmark {
  Eigen::Vector3d query, model;
};

/// A verdict on a query against a model, with its evidence.
struct Match {
  Verdict verdict = Verdict::kDifferent;
  /// From 0 to 1: above a half for `copy` and `partial`, and higher the larger and closer the shared surface is.
  double score = 0;
  /// The shares of each surface that lie within `tolerance` of the other, over all regions.
  double query_coverage = 0, model_coverage = 0;
  /// The median distance between the shared surfaces, and the distance up to which they count as shared, both as
  /// shares of the smaller shape's radius.
  double residual = 0, tolerance = 0;
  /// What was done to the model: the query's size over the model's, and factors along three axes whose product is 1.
  double scale = 1;
  Eigen::Vector3d stretch = Eigen::Vector3d::Ones();
  bool mirrored = false;
  /// From the query's coordinates to the model's, for the largest region: a similarity, unless there is a stretch.
  Eigen::Affine3d transform = Eigen::Affine3d::Identity();
  bool identical_files = false;
  /// The two have the same triangles, though perhaps moved or disturbed.
  bool same_triangles = false;
  /// The query is turned or shifted by more than the tolerance.
  bool moved = false;
  /// Why the verdict is `inconclusive`.
  std::string reason;
  /// Only if it is flagged.
  std::optional<Relation> relation;
  /// Largest first; empty unless it is flagged.
  std::vector<Region> regions;
  /// How often two unrelated models agree this well. A match is flagged under one in a million.
  double chance = 1;
  /// Nearly all is shared, but one has a place that differs by far more than the noise.
  bool modified = false;
  /// It fits only after bending, posing, sculpting, heavy smoothing or a stretch by over a third. It is then `partial`,
  /// its coverages and residual are those after the deformation, and `transform` is the best single one.
  bool deformed = false;
  /// What deformed it, other than a stretch: "re-posed", "sculpted", "smoothed", "bent by 60 degrees", "twisted by 45
  /// degrees" or "tapered by 30%".
  std::vector<std::string> deformations;
  /// Corresponding places, spread over the shared surface. Empty if `transform` alone says where each place goes.
  std::vector<Landmark> landmarks;

  bool flagged() const { return verdict >= Verdict::kPartial; }
};

/// Is `query` a copy of `model`? Swapping the two gives the same verdict. Throws Error if either has no extent.
Match compare(const Geometry& model, const Geometry& query);

/// The match in one sentence, such as "partial: 97% of the query is 58% of the model, mirrored and scaled by 25.4;
/// the query is a part of the model".
std::string describe(const Match& match);

/// What was done to the model to give the query, in a word or a few each: "identical bytes", "re-exported", "moved",
/// "mirrored", "scaled by 2", "stretched by 10%", "remeshed", "noised or smoothed", "modified", "cut", "added to",
/// "split" or "repeated".
std::vector<std::string> changesIn(const Match& match);

/// The distance from each of the query's points, once moved by `transform`, to the model's surface, in the model's
/// units.
std::vector<float> distancesToModel(const Geometry& model, const Geometry& query, const Eigen::Affine3d& transform);

}  // namespace pcl_copydetect
