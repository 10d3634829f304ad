#pragma once

#include <pcl/features/feature.h>
#include <pcl_copydetect/conversions.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/threads.h>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// A pcl::Feature that does its own neighbour searches, and chooses its radius unless one is set. As in PCL,
/// the indices choose the points to describe, and their neighbours come from the whole surface.
template <typename PointInT, typename PointOutT>
class PlainFeature : public pcl::Feature<PointInT, PointOutT>, public Threaded {
 protected:
  bool initCompute() override {
    if (!this->input_ || this->input_->empty()) throw Error("the input cloud is empty");
    if (this->k_ != 0) throw Error("this descriptor takes a radius, and no number of neighbours");
    return pcl::PCLBase<PointInT>::initCompute();
  }

  std::vector<Eigen::Vector3d> surfacePoints() const {
    return toPoints(this->surface_ ? *this->surface_ : *this->input_);
  }
  std::vector<Eigen::Vector3d> places() const { return toPoints(*this->input_, this->indices_.get()); }
};

}  // namespace pcl_copydetect
