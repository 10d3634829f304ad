#pragma once

#include <pcl/point_cloud.h>
#include <pcl/point_types.h>

#include "support/support.h"

namespace pcl_copydetect {

template <typename PointT>
typename pcl::PointCloud<PointT>::Ptr toCloud(const Geometry& geometry) {
  auto cloud = std::make_shared<pcl::PointCloud<PointT>>(geometry.points.size(), 1);
  for (std::size_t i = 0; i < cloud->size(); ++i) (*cloud)[i].getVector3fMap() = geometry.points[i].cast<float>();
  return cloud;
}

}  // namespace pcl_copydetect
