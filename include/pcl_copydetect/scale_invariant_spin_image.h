#pragma once

#include <pcl_copydetect/point_types.h>
#include <pcl_copydetect/spin_images.h>

#include <cmath>
#include <pcl_copydetect/impl/plain_feature.hpp>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Spin images that do not change with the cloud's pose, scale or density. It needs no normals and no radius (see
/// spinImageRadius); setRadiusSearch() fixes the support in the cloud's units instead. compute() throws Error on an
/// empty cloud.
template <typename PointInT, typename PointOutT = SisiSignature128>
class ScaleInvariantSpinImageEstimation : public PlainFeature<PointInT, PointOutT> {
 public:
  using Ptr = pcl::shared_ptr<ScaleInvariantSpinImageEstimation>;
  using ConstPtr = pcl::shared_ptr<const ScaleInvariantSpinImageEstimation>;

  ScaleInvariantSpinImageEstimation() { this->feature_name_ = "ScaleInvariantSpinImageEstimation"; }

  /// The support of the last compute(). Where two clouds share their units, give the model's to the scan.
  double getRadius() const { return used_; }

 private:
  void computeFeature(pcl::PointCloud<PointOutT>& output) override {
    const ThreadLimit limit(this->getNumberOfThreads());
    const std::vector<Eigen::Vector3d> surface = this->surfacePoints();
    used_ = this->search_radius_ != 0 ? this->search_radius_ : spinImageRadius(surface);
    const std::vector<SpinImage> images = spinImages(surface, this->places(), used_);
    output.is_dense = true;
    for (std::size_t i = 0; i < images.size(); ++i) {
      std::copy(images[i].begin(), images[i].end(), std::begin(output[i].histogram));
      if (std::isnan(images[i][0])) output.is_dense = false;
    }
  }

  double used_ = 0;
};

}  // namespace pcl_copydetect
