#include "describe/whole_codes.h"

#include "describe/projection.h"

namespace pcl_copydetect {

WholeCodes wholeCodes(const Shape& shape) {
  const Eigen::Array3f spread = shape.frame().spread.array();
  Eigen::Array3f squeeze = (spread.square() + 0.003F).rsqrt();
  squeeze /= (squeeze * spread).matrix().norm();
  Points points = positionsOf(shape.samples());
  WholeCodes codes{};
  for (Code& code : codes) {
    code = encode(spectrumOf(PointTree(points), Eigen::Vector3f::Zero(), 1.9F));
    for (Eigen::Vector3f& point : points) point.array() *= squeeze;
  }
  return codes;
}

}  // namespace pcl_copydetect
