#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

// Unique shape contexts (USC; Tombari and others, 2010) on plain points. UniqueShapeContextEstimation is the same
// behind PCL's interface.
namespace pcl_copydetect {

/// 14 sectors around the normal, each of 14 elevations, each of 10 shells: the layout of PCL's.
using ShapeContext = Eigen::Matrix<float, 1960, 1>;

/// A radius of 0 is chosen as its comment says.
struct ShapeContextRadii {
  double support = 0;  ///< the mean distance to the 20th neighbour
  double minimal = 0;  ///< a tenth of the support
  double density = 0;  ///< a fifth of the support
  double frame = 0;    ///< the support
};

/// Given a place's index, its frame (the rows are x, y and z) and its descriptor, from several threads. A place that
/// is not finite, or has under five neighbours to give it a frame, has NaN in both.
using ShapeContextVisitor = std::function<void(std::size_t, const Eigen::Matrix3f&, const ShapeContext&)>;

/// Describes the surface around each place, in the given frames or else in SHOT's. Returns the radii that it used.
/// Throws Error if the surface has no extent or the radii do not fit together.
ShapeContextRadii shapeContexts(const std::vector<Eigen::Vector3d>& surface, const std::vector<Eigen::Vector3d>& places,
                                ShapeContextRadii radii, const std::vector<Eigen::Matrix3f>* frames,
                                const ShapeContextVisitor& visit);

/// One descriptor for a whole shape: each number's greatest value over all its points.
ShapeContext pooledShapeContext(const std::vector<Eigen::Vector3d>& points, const ShapeContextRadii& radii = {});

}  // namespace pcl_copydetect
