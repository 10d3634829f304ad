#include "report/pose_error.h"

#include "align/hypothesis.h"

namespace pcl_copydetect {

double poseError(const Geometry& model, const Eigen::Affine3d& found, const Eigen::Affine3d& truth) {
  const Shape shape(model, Shape::kSamples / 4);
  const Pose slip = poseOf(shape, shape, found * truth.inverse());
  if (isMirrored(slip)) return INFINITY;
  float error = 0;
  for (const Pose& across : {slip, slip.inverse()}) {
    for (const SurfacePoint& sample : shape.samples()) {
      const std::optional<ClosestPoint> closest = shape.closest(across * sample.at, kFarAway);
      error = std::max(error, closest ? closest->distance : INFINITY);
    }
  }
  return error;
}

}  // namespace pcl_copydetect
