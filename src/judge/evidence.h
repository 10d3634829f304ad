#pragma once

#include "align/pose.h"
#include "shape/shape.h"

namespace pcl_copydetect {

/// Distances beyond this share of the smaller radius are not measured.
constexpr float kFar = 0.06F;

/// How far the first samples of one shape are from the other's surface, in the smaller shape's radius.
struct Distances {
  std::vector<float> values;
  /// The absolute cosine between the two normals.
  std::vector<float> facing;

  float shareWithin(float tolerance) const;
  /// The median over those within `tolerance`.
  float medianWithin(float tolerance) const;
};

/// What a pose shows, measured both ways.
struct Evidence {
  Evidence() = default;
  Evidence(const Shape& model, const Shape& query, const Pose& at, std::size_t samples);

  /// The same, with the query as the model.
  Evidence swapped() const {
    Evidence other = *this;
    other.pose = pose.inverse();
    std::swap(other.of_query, other.of_model);
    return other;
  }

  Pose pose = Pose::Identity();
  Distances of_query, of_model;
  /// From 0 for one and the same surface to 1 for nothing in common. It rewards closeness as much as extent.
  float cost = 1;
};

}  // namespace pcl_copydetect
