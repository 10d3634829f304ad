#include "describe/global_descriptors.h"

#include "describe/projection.h"
#include "spatial/voxels.h"

namespace pcl_copydetect {

namespace {

Descriptor descriptorOf(const Points& points) {
  constexpr float kSupport = 1.9F;
  return encode(spectrumOf(PointTree(points), Eigen::Vector3f::Zero(), kSupport));
}

Geometry cloudOf(const Points& points) {
  Geometry cloud;
  for (const Eigen::Vector3f& point : points) cloud.points.emplace_back(point.cast<double>());
  return cloud;
}

}  // namespace

Descriptor globalDescriptor(const Shape& shape) {
  return descriptorOf(positionsOf(shape.samples()));
}

Descriptor squeezedDescriptor(const Shape& shape) {
  const Eigen::Array3f spread = shape.frame().spread.array();
  Eigen::Array3f squeeze = (spread.square() + 0.003F).rsqrt();
  squeeze /= (squeeze * spread).matrix().norm();
  Points points = positionsOf(shape.samples());
  for (Eigen::Vector3f& point : points) point.array() *= squeeze;
  return descriptorOf(points);
}

Descriptor occupancyDescriptor(const Shape& shape) {
  const Points samples = positionsOf(shape.samples());
  const Geometry cells = cloudOf(Voxels(samples, 0.1F).means(samples));
  return cells.points.size() < 2 ? globalDescriptor(shape) : descriptorOf(frameOf(cells).inward(cells.points));
}

VertexCloud::VertexCloud(const Shape& shape) {
  const Geometry cloud = cloudOf(shape.vertices());
  frame = frameOf(cloud);
  descriptor = descriptorOf(frame.inward(thinned(cloud.points, 30'000)));
}

}  // namespace pcl_copydetect
