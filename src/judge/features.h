#pragma once

#include "align/correspondences.h"

// How much there is to agree on: a surface has as many features as it takes simple patches to describe it.
namespace pcl_copydetect {

/// The features that it takes to describe a `share` of the samples; see simplePatches.
float featuresOf(const std::vector<SurfacePoint>& samples, float tolerance, float least_cosine, float share);

/// The features of one shape where it was looked at, and how many of them the other shape has too.
class Features {
 public:
  /// `pairs` lead from `from` to `onto`, and `inliers` are those of them within `noise`. All must outlive this.
  Features(const Shape& from, const Shape& onto, const std::vector<Correspondence>& pairs,
           const std::vector<Correspondence>& inliers, float noise);

  float all() const { return all_; }
  float shared() const { return shared_; }
  /// The features of the bulk of the shared surface, seen no more sharply than `tolerance`.
  float coarse(float tolerance) const;
  /// Whether the corners of nearly all shared triangles lie on a few curved patches. The facets of a stock sphere or
  /// torus are then no features, however exactly they agree.
  bool areOfStockSolid(float tolerance) const;

 private:
  const Shape& from_;
  const std::vector<Correspondence>& inliers_;
  float least_cosine_ = 0, all_ = 0, shared_ = 0;
};

}  // namespace pcl_copydetect
