#pragma once

// PCL's libraries hold its kd-tree and PCLBase compiled for its own point types only, so their definitions come along.
#include <pcl/kdtree/kdtree_flann.h>
#include <pcl/point_representation.h>
#include <pcl/point_types.h>
#include <pcl/register_point_struct.h>
#include <pcl/search/kdtree.h>

#include <pcl/impl/pcl_base.hpp>
#include <pcl/kdtree/impl/kdtree_flann.hpp>
#include <pcl/search/impl/kdtree.hpp>
#include <pcl/search/impl/search.hpp>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// A scale-invariant spin image; see SpinImage.
struct SisiSignature128 {
  float histogram[128] = {};  // as PCL's fields must be

  static constexpr int descriptorSize() { return 128; }
};

}  // namespace pcl_copydetect

// NOLINTNEXTLINE
POINT_CLOUD_REGISTER_POINT_STRUCT(pcl_copydetect::SisiSignature128, (float[128], histogram, sisi))

/// @cond
// Makes PCL's kd-trees search all 128 numbers, and not only the first three.
template <>
class pcl::DefaultPointRepresentation<pcl_copydetect::SisiSignature128>
    : public pcl::DefaultFeatureRepresentation<pcl_copydetect::SisiSignature128> {};
/// @endcond
