#pragma once

#include "align/pair_voting.h"
#include "align/render.h"

namespace pcl_copydetect {

/// A place where the visible surface ends.
struct RimPoint : SurfacePoint {
  /// Along the surface, over its end.
  Eigen::Vector3f outward;
};

constexpr std::size_t kSidePoints = 160;

/// What one direction shows of a model. Every prefix of either list is spread evenly over the picture.
struct ModelSide {
  std::vector<SurfacePoint> points;
  std::vector<RimPoint> rim;
  /// Across the line of sight.
  float area = 0;
};

/// The outside of a model, made ready to be looked for in a range image. It is in the model's frame.
class ModelSurface {
 public:
  ModelSurface() = default;
  /// `radius` is the model's in its own units. Steps come from one ladder in those, so models of about one size share
  /// the sampling of a frame.
  ModelSurface(const Mesh& mesh, double radius);

  const ModelSide& sideFacing(const Eigen::Vector3f& direction) const;

  /// The distance between the points that vote, and its place on the ladder. It is 0 for a mere wire.
  float step = 0;
  int rung = 0;
  float diameter = 0;
  PairTable pairs;

 private:
  static constexpr int kSides = 64;

  Eigen::Matrix<float, kSides, 3> directions_;
  std::vector<ModelSide> sides_;
};

/// Along a surface with this normal, straight over a rim that is crossed in the picture's direction `across`.
Eigen::Vector3f outwardOver(const Eigen::Vector2f& across, const Eigen::Vector3f& ray, const Eigen::Vector3f& normal);

/// The rim of a rendered image, in the camera's frame.
std::vector<RimPoint> rimOf(const std::vector<SeenPoint>& seen, const Camera& camera, const DepthImage& image);

}  // namespace pcl_copydetect
