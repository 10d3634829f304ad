#pragma once

#include "align/pose.h"
#include "shape/sampling.h"

// Poses from point-pair features: Drost, Ulrich, Navab and Ilic, "Model Globally, Match Locally" (2010).
namespace pcl_copydetect {

/// A point with a normal that points out of the object.
struct OrientedPoint : SurfacePoint {
  /// The surface that it stands for.
  float area = 0;
  /// A bit for each view that shows it.
  std::uint64_t views = 0;
};

/// Up to `count` of the points, in an order in which every prefix is spread evenly.
template <typename Point>
std::vector<Point> spreadOver(const std::vector<Point>& points, std::size_t count) {
  Points places(points.size());
  std::ranges::transform(points, places.begin(), &Point::at);
  std::vector<std::uint32_t> order = reordered(kdOrder(places, 4), spreadOrder(points.size()));
  order.resize(std::min(order.size(), count));
  return reordered(points, order);
}

/// One point for each cell of a grid and each direction that the surface takes there, with at least `least_area`.
std::vector<OrientedPoint> merged(const std::vector<OrientedPoint>& points, float step, float least_area);

/// How the surface lies around one reference point, in steps of the sampling.
struct SurfacePairs {
  /// Longer pairs seldom lie on one object.
  static constexpr int kReach = 14;

  struct Pair {
    /// Where the other point is and which way it faces, whatever the turn about the reference's normal.
    std::uint16_t feature;
    /// That turn.
    std::uint16_t turn;
  };

  /// With all of the others, which lie on one object with it.
  static SurfacePairs onObject(const SurfacePoint& reference, const std::vector<SurfacePoint>& others, float step);
  /// With fewer of the far ones, which more likely lie on other objects. Every prefix of the others must be spread.
  static SurfacePairs inFrame(const SurfacePoint& reference, const std::vector<SurfacePoint>& others, float step);

  /// From a frame with the reference at its origin and the normal along z.
  Pose outward;
  std::vector<Pair> pairs;
};

/// Where on a model each feature occurs.
class PairTable {
 public:
  static constexpr std::size_t kMostPoints = 512;

  PairTable() = default;
  PairTable(const std::vector<OrientedPoint>& points, float step);

  /// The `count` poses with most votes, from the model's frame to that of the points seen. `scale` is their step over
  /// the model's.
  std::vector<Pose> vote(const SurfacePairs& seen, float scale, std::size_t count) const;

 private:
  std::vector<Pose> inward_;
  /// By feature, into `ballots_`.
  std::vector<std::uint32_t> starts_;
  /// A turn and a point, as an index into the tally.
  std::vector<std::uint16_t> ballots_;
};

}  // namespace pcl_copydetect
