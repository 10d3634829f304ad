#pragma once

#include <pcl_copydetect/compare.h>

#include "report/framing.h"

namespace pcl_copydetect::reports {

/// The colour of a region's shared surface. Colour-blind readers can tell the first six apart.
Colour colourOfRegion(std::size_t region);

/// What a finding says two shapes have in common, found again on them so that it can be drawn. The shapes must outlive
/// it, and it must outlive its colour fields.
class SharedSurface {
 public:
  /// One region for each transform from the query's coordinates to the model's. `tolerance` is a share of the smaller
  /// shape's radius.
  SharedSurface(const Shape& model, const Shape& query, const std::vector<Eigen::Affine3d>& transforms,
                double tolerance);
  /// One region for a deformed match, in which corresponding places have the same colour.
  SharedSurface(const Shape& model, const Shape& query, const Match& deformed);

  const std::vector<Overlap>& regions() const { return regions_; }
  /// In the model's units.
  double tolerance() const { return tolerance_ * model_.frame().radius; }

  /// For the model and the query, with one region coloured or all.
  std::array<ColourField, 2> colours(std::optional<std::size_t> region = std::nullopt) const;

  /// The share of the regions' places at which the two have one triangle, corner for corner. Nothing for a cloud or a
  /// deformed match.
  std::optional<float> shareOfSameTriangles() const;

 private:
  bool haveOneTriangleAt(const Eigen::Vector3f& on_model, const Pose& pose) const;

  const Shape &model_, &query_;
  /// In the model's frame.
  float tolerance_ = 0;
  std::vector<Overlap> regions_;
};

}  // namespace pcl_copydetect::reports
