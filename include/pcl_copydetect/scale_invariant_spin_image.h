#pragma once

#include <pcl_copydetect/point_types.h>
#include <pcl_copydetect/spin_images.h>

#include <cmath>
#include <pcl_copydetect/impl/plain_feature.hpp>

namespace pcl_copydetect {

/// Spin images that do not change with the cloud's pose, scale or density. It needs no normals and no radius;
/// setRadiusSearch() fixes the support in the cloud's units instead. compute() throws Error on an empty cloud.
template <typename PointInT, typename PointOutT = SisiSignature128>
class ScaleInvariantSpinImageEstimation : public PlainFeature<PointInT, PointOutT> {
 public:
  using Ptr = pcl::shared_ptr<ScaleInvariantSpinImageEstimation>;
  using ConstPtr = pcl::shared_ptr<const ScaleInvariantSpinImageEstimation>;

  ScaleInvariantSpinImageEstimation() { this->feature_name_ = "ScaleInvariantSpinImageEstimation"; }

 private:
  void computeFeature(pcl::PointCloud<PointOutT>& output) override {
    const std::vector<SpinImage> images = spinImages(this->surfacePoints(), this->places(), this->search_radius_);
    output.is_dense = true;
    for (std::size_t i = 0; i < images.size(); ++i) {
      std::copy(images[i].begin(), images[i].end(), std::begin(output[i].histogram));
      if (std::isnan(images[i][0])) output.is_dense = false;
    }
  }
};

}  // namespace pcl_copydetect
