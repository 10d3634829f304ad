#pragma once

#include <pcl_copydetect/cpd.h>

#include "spatial/point_tree.h"

namespace pcl_copydetect {

/// A cloud at one resolution: each point stands for `weight` neighbouring points of the input.
struct CpdLevel {
  PointTree tree;
  std::vector<float> weights;  ///< padded with zeros to whole leaves
  /// The mean squared distance from an input point to the one that stands for it.
  double blur2 = 0;
};

/// The finite points of a cloud, centred, scaled to a unit RMS radius and put in kd order.
struct CpdCloud {
  /// `role` names the cloud in errors. If the options accelerate, each further level halves the one before; if they are
  /// robust too, points that lie far off are left out.
  CpdCloud(const std::vector<Eigen::Vector3d>& points, std::string_view role, const CpdOptions& options);
  CpdCloud(const std::vector<Eigen::Vector3d>& points, std::string_view role);

  /// The finest level that has no more points than this, or else the coarsest.
  std::size_t levelWithin(std::size_t count) const;

  std::size_t size() const { return origin.size(); }
  Eigen::Affine3d toInput() const { return Eigen::Translation3d(centre) * Eigen::Scaling(radius); }

  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  double radius = 0;
  std::vector<std::uint32_t> origin;  ///< each point's index in the input
  std::vector<CpdLevel> levels;
};

/// Which level of the source and of the target is in use: the coarsest whose blur the Gaussians cannot see.
class LevelSchedule {
 public:
  LevelSchedule(const CpdCloud& source, const CpdCloud& target)
      : clouds_{&source, &target}, levels_{source.levels.size() - 1, target.levels.size() - 1} {}

  const CpdLevel& source() const { return clouds_[0]->levels[levels_[0]]; }
  const CpdLevel& target() const { return clouds_[1]->levels[levels_[1]]; }
  bool isOnAllPoints() const { return levels_[0] == 0 && levels_[1] == 0; }

  /// The narrowest Gaussians that cannot see these levels' blur.
  double leastSigma2(double scale) const;
  /// With wide Gaussians on large clouds, all pairs would take quadratic time to change nothing that matters.
  bool isWorthRefining(double sigma2, double scale) const;
  /// Goes at least one level down if the registration has `converged`. Returns whether anything changed.
  bool refine(double sigma2, double scale, bool converged);

 private:
  std::array<const CpdCloud*, 2> clouds_;
  std::array<std::size_t, 2> levels_;
};

}  // namespace pcl_copydetect
