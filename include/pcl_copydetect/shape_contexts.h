#pragma once

#include <Eigen/Core>
#include <functional>
#include <vector>

// Unique shape contexts (USC; Tombari and others, 2010) on plain points. UniqueShapeContextEstimation is the same
// behind PCL's interface.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// 14 sectors around the normal, each of 14 elevations, each of 10 shells: the layout of PCL's.
using ShapeContext = Eigen::Matrix<float, 1960, 1>;

/// A radius of 0 is chosen as its comment says. A surface's span is the distance that 98% of its pairs of points stay
/// within, and its reach is the mean distance to the 20th neighbour.
///
/// A scan of one side of an object has about the span of the whole. A smaller piece, or a whole scene, has not, and
/// needs the radii that were used for the model.
struct ShapeContextRadii {
  double support = 0;  ///< a third of the span, and at least the reach
  double minimal = 0;  ///< a tenth of the support
  double density = 0;  ///< a fifth of the support
  double frame = 0;    ///< half the support, or up to all of it if the reach is more
  /// The surface is first evened out to one point in each cube of this side. It is a fiftieth of the span if the
  /// support is chosen too; otherwise all points are used, as in PCL.
  double voxel = 0;
};

/// Given a place's index, its frame (the rows are x, y and z) and its descriptor, from several threads. A place that
/// is not finite, or has under five neighbours to give it a frame, has NaN in both.
using ShapeContextVisitor = std::function<void(std::size_t, const Eigen::Matrix3f&, const ShapeContext&)>;

/// Describes the surface around each place, in the given frames or else in SHOT's. Returns the radii that it used.
/// Throws Error if the surface has no extent or the radii do not fit together.
ShapeContextRadii shapeContexts(const std::vector<Eigen::Vector3d>& surface, const std::vector<Eigen::Vector3d>& places,
                                ShapeContextRadii radii, const std::vector<Eigen::Matrix3f>* frames,
                                const ShapeContextVisitor& visit);

/// One descriptor for a whole shape: each number's greatest value over all its points. The radii default to
/// the copy-detection paper's: the support is the reach, and the frame's radius is the support.
ShapeContext pooledShapeContext(const std::vector<Eigen::Vector3d>& points, const ShapeContextRadii& radii = {});

/// The same over some places only, and optionally in their given frames.
ShapeContext pooledShapeContext(const std::vector<Eigen::Vector3d>& surface, const std::vector<Eigen::Vector3d>& places,
                                const ShapeContextRadii& radii, const std::vector<Eigen::Matrix3f>* frames);

}  // namespace pcl_copydetect
