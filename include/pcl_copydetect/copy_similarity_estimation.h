#pragma once

#include <pcl_copydetect/conversions.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/paper.h>
#include <pcl_copydetect/threads.h>

#include <pcl_copydetect/impl/source_indices.hpp>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Is the source a copy of the target? As in PCL's registration, the transform goes from source to target: the source
/// is the query, and the target is the model. Either may be a cloud or a mesh.
template <typename PointT>
class CopySimilarityEstimation : public SourceIndices, public Threaded {
 public:
  using Ptr = pcl::shared_ptr<CopySimilarityEstimation>;
  using ConstPtr = pcl::shared_ptr<const CopySimilarityEstimation>;
  using CloudConstPtr = typename pcl::PointCloud<PointT>::ConstPtr;

  void setInputSource(const CloudConstPtr& cloud) { source_ = cloud ? toGeometry(*cloud) : Geometry(); }
  void setInputSource(const pcl::PolygonMesh& mesh) { source_ = toGeometry(mesh); }
  void setInputSource(Geometry geometry) { source_ = std::move(geometry); }
  void setInputTarget(const CloudConstPtr& cloud) { target_ = cloud ? toGeometry(*cloud) : Geometry(); }
  void setInputTarget(const pcl::PolygonMesh& mesh) { target_ = toGeometry(mesh); }
  void setInputTarget(Geometry geometry) { target_ = std::move(geometry); }

  void setMethod(CompareMethod method) { method_ = method; }
  void setPaperOptions(const PaperOptions& options) { options_ = options; }

  /// Throws Error if an input is missing, empty or without extent.
  Comparison compute() const {
    const ThreadLimit limit(getNumberOfThreads());
    return compare(target_, selectedOf(source_), method_, options_);
  }

 private:
  Geometry source_, target_;
  CompareMethod method_ = CompareMethod::kDefault;
  PaperOptions options_;
};

}  // namespace pcl_copydetect
