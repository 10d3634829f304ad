#pragma once

#include <pcl/filters/filter.h>
#include <pcl_copydetect/conversions.h>
#include <pcl_copydetect/hem.h>
#include <pcl_copydetect/threads.h>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// Merges neighbouring points level by level, keeping more where the surface has detail; see HemOptions. Each output
/// point has the other fields of the input point that it grew from. Points that are not finite are dropped.
template <typename PointT>
class HemDownsample : public pcl::Filter<PointT>, public Threaded {
 public:
  using Ptr = pcl::shared_ptr<HemDownsample>;
  using ConstPtr = pcl::shared_ptr<const HemDownsample>;

  HemDownsample() { this->filter_name_ = "HemDownsample"; }

  void setLevels(int levels) { options_.levels = levels; }
  void setAlpha(double alpha) { options_.alpha = alpha; }
  void setSeed(std::uint64_t seed) { options_.seed = seed; }

  /// How many input points each point of the last output stands for.
  const std::vector<double>& getWeights() const { return weights_; }

 protected:
  void applyFilter(pcl::PointCloud<PointT>& output) override {
    const ThreadLimit limit(getNumberOfThreads());
    output.clear();
    weights_.clear();
    for (const HemPoint& point : downsampleByHem(toPoints(*this->input_, this->indices_.get()), options_)) {
      output.push_back((*this->input_)[(*this->indices_)[point.origin]]);
      output.back().getVector3fMap() = point.at.cast<float>();
      weights_.push_back(point.weight);
    }
    output.is_dense = true;
  }

 private:
  HemOptions options_;
  std::vector<double> weights_;
};

}  // namespace pcl_copydetect
