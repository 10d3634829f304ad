#pragma once

#include <pcl_copydetect/conversions.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/inspect.h>
#include <pcl_copydetect/threads.h>

#include <pcl_copydetect/impl/source_indices.hpp>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Is a scanned part within tolerance of its model? As in PCL's registration, the transform goes from source to target:
/// the source is the scan, and the target is the model.
template <typename PointT>
class SurfaceInspection : public SourceIndices, public Threaded {
 public:
  using Ptr = pcl::shared_ptr<SurfaceInspection>;
  using ConstPtr = pcl::shared_ptr<const SurfaceInspection>;

  /// A cloud's sensor origin is taken as the sensor's place. Inspection::deviations follows the order of its points,
  /// with NaN for those that setIndices() leaves out.
  void setInputSource(const typename pcl::PointCloud<PointT>::ConstPtr& scan) {
    scan_ = scan ? toGeometry(*scan) : Geometry();
  }
  void setInputSource(const pcl::PolygonMesh& scan) { scan_ = toGeometry(scan); }
  void setInputSource(Geometry scan) { scan_ = std::move(scan); }
  void setInputTarget(const pcl::PolygonMesh& model) { model_ = toGeometry(model); }
  void setInputTarget(Geometry model) { model_ = std::move(model); }

  /// In the model's units.
  void setTolerance(double tolerance) { options_.tolerance = tolerance; }
  /// Model units per scan unit; 1 unless set.
  void setScale(double scale) { options_.scale = scale; }

  /// Throws Error if an input or the tolerance is missing or unusable.
  Inspection compute() const {
    const ThreadLimit limit(getNumberOfThreads());
    return inspect(model_, selectedOf(scan_), options_);
  }

 private:
  Geometry scan_, model_;
  InspectOptions options_;
};

}  // namespace pcl_copydetect
