#pragma once

#include <pcl_copydetect/point_types.h>
#include <pcl_copydetect/shape_contexts.h>

#include <atomic>
#include <pcl_copydetect/impl/plain_feature.hpp>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// pcl::UniqueShapeContext with the same setters and results, and with radii of its own choice for those not set (see
/// ShapeContextRadii). compute() throws Error on an empty cloud or radii that do not fit together.
template <typename PointInT, typename PointOutT = pcl::UniqueShapeContext1960, typename PointRFT = pcl::ReferenceFrame>
class UniqueShapeContextEstimation : public PlainFeature<PointInT, PointOutT> {
 public:
  using Ptr = pcl::shared_ptr<UniqueShapeContextEstimation>;
  using ConstPtr = pcl::shared_ptr<const UniqueShapeContextEstimation>;

  UniqueShapeContextEstimation() { this->feature_name_ = "UniqueShapeContextEstimation"; }

  void setMinimalRadius(double radius) { radii_.minimal = radius; }
  void setPointDensityRadius(double radius) { radii_.density = radius; }
  void setLocalRadius(double radius) { radii_.frame = radius; }
  /// All at once. Where two clouds share their units, give the model's getRadii() to the scan.
  void setRadii(const ShapeContextRadii& radii) {
    radii_ = radii;
    this->setRadiusSearch(radii.support);
  }
  /// One for each index.
  void setInputReferenceFrames(const typename pcl::PointCloud<PointRFT>::ConstPtr& frames) { frames_ = frames; }

  /// Those of the last compute().
  const ShapeContextRadii& getRadii() const { return used_; }

  /// One descriptor for the whole input, or for its indices; see pooledShapeContext, whose default radii differ.
  ShapeContext computePooled() {
    const ThreadLimit limit(this->getNumberOfThreads());
    this->initCompute();
    radii_.support = this->search_radius_;
    const std::vector<Eigen::Matrix3f> frames = givenFrames();
    return pooledShapeContext(this->surfacePoints(), this->places(), radii_, frames_ ? &frames : nullptr);
  }

 private:
  using Rows = Eigen::Matrix<float, 3, 3, Eigen::RowMajor>;

  std::vector<Eigen::Matrix3f> givenFrames() const {
    std::vector<Eigen::Matrix3f> frames;
    for (std::size_t i = 0; frames_ && i < frames_->size(); ++i)
      frames.emplace_back(Rows::Map(std::begin((*frames_)[i].rf)));
    return frames;
  }

  void computeFeature(pcl::PointCloud<PointOutT>& output) override {
    const ThreadLimit limit(this->getNumberOfThreads());
    const std::vector<Eigen::Matrix3f> frames = givenFrames();
    radii_.support = this->search_radius_;
    std::atomic<bool> dense{true};
    const auto store = [&](std::size_t i, const Eigen::Matrix3f& frame, const ShapeContext& context) {
      ShapeContext::Map(std::begin(output[i].descriptor)) = context;
      Rows::Map(std::begin(output[i].rf)) = frame.allFinite() ? frame : Eigen::Matrix3f::Zero();
      if (!frame.allFinite()) dense = false;
    };
    used_ = shapeContexts(this->surfacePoints(), this->places(), radii_, frames_ ? &frames : nullptr, store);
    output.is_dense = dense;
  }

  ShapeContextRadii radii_, used_;
  typename pcl::PointCloud<PointRFT>::ConstPtr frames_;
};

}  // namespace pcl_copydetect
