#pragma once

#include <Eigen/Geometry>
#include <string_view>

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
  /// `role` names the cloud in errors. With `coarse`, each further level halves the one before.
  CpdCloud(const std::vector<Eigen::Vector3d>& points, std::string_view role, bool coarse);

  std::size_t size() const { return origin.size(); }
  Eigen::Affine3d toInput() const { return Eigen::Translation3d(centre) * Eigen::Scaling(radius); }

  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  double radius = 0;
  std::vector<std::uint32_t> origin;  ///< each point's index in the input
  std::vector<CpdLevel> levels;
};

}  // namespace pcl_copydetect
