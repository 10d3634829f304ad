#pragma once

#include <pcl/common/point_tests.h>
#include <pcl/search/kdtree.h>

#include <mutex>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// PCL's base classes build a search tree for every input, which takes longer than our whole computation. This one
/// waits until someone searches, as getFitnessScore does.
template <typename PointT>
class LazyKdTree : public pcl::search::KdTree<PointT> {
 public:
  using Base = pcl::search::KdTree<PointT>;
  using typename Base::PointCloudConstPtr;
  /// void until PCL 1.13, bool since.
  using Accepted = decltype(std::declval<Base>().setInputCloud(nullptr));
  using Base::nearestKSearch;
  using Base::radiusSearch;

  Accepted setInputCloud(const PointCloudConstPtr& cloud, const pcl::IndicesConstPtr& indices = nullptr) override {
    this->input_ = cloud;
    this->indices_ = indices;
    built_ = std::make_shared<std::once_flag>();
    return static_cast<Accepted>(true);
  }

  int nearestKSearch(const PointT& point, int k, pcl::Indices& indices, std::vector<float>& distances2) const override {
    build();
    if (pcl::isXYZFinite(point)) return Base::nearestKSearch(point, k, indices, distances2);
    distances2.assign(1, std::numeric_limits<float>::infinity());  // getFitnessScore reads it whatever is returned
    return 0;
  }

  int radiusSearch(const PointT& point, double radius, pcl::Indices& indices, std::vector<float>& distances2,
                   unsigned int max_nn = 0) const override {
    build();
    return Base::radiusSearch(point, radius, indices, distances2, max_nn);
  }

 private:
  void build() const {
    std::call_once(*built_, [this] { this->tree_->setInputCloud(this->input_, this->indices_); });
  }

  std::shared_ptr<std::once_flag> built_ = std::make_shared<std::once_flag>();
};

}  // namespace pcl_copydetect
