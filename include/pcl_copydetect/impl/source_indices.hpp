#pragma once

#include <pcl/PointIndices.h>
#include <pcl/pcl_base.h>
#include <pcl_copydetect/conversions.h>

#include <cmath>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Gives setIndices to the classes that have no pcl::PCLBase.
class SourceIndices {
 public:
  /// Only these points of the source or scan count, which must be a cloud. As in PCL, they also hold for later clouds.
  void setIndices(const pcl::IndicesConstPtr& indices) { indices_ = indices; }
  void setIndices(const pcl::PointIndices::ConstPtr& indices) {
    indices_ = indices ? pcl::IndicesConstPtr(indices, &indices->indices) : nullptr;
  }
  /// All points count again.
  void setIndices(std::nullptr_t) { indices_.reset(); }
  pcl::IndicesConstPtr getIndices() const { return indices_; }

 protected:
  /// The other points become NaN, so that each point keeps its index in the results.
  Geometry selectedOf(Geometry cloud) const {
    if (!indices_) return cloud;
    if (cloud.isMesh()) throw Error("indices select the points of a cloud, and the source is a mesh");
    std::vector<Eigen::Vector3d> points(cloud.points.size(), Eigen::Vector3d::Constant(NAN));
    for (const pcl::index_t index : *indices_) {
      const std::size_t at = checkedIndex(index, points.size());
      points[at] = cloud.points[at];
    }
    cloud.points = std::move(points);
    cloud.sha256.clear();
    return cloud;
  }

 private:
  pcl::IndicesConstPtr indices_;
};

}  // namespace pcl_copydetect
