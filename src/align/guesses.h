#pragma once

#include "align/pose.h"
#include "describe/described.h"

// Ways to guess where one shape lies in another, from the cheapest to the most general.
namespace pcl_copydetect {

/// From triangles that both meshes have, most supported first. These are exact if they are right.
std::vector<Pose> guessFromTriangles(const Described& model, const Described& query);

struct PosePair {
  Pose similar, stretched;
};

/// From vertices that have the same place in meshes of the same connectivity, however they were moved.
std::optional<PosePair> guessFromConnectivity(const Described& model, const Described& query);

/// From the principal axes of the whole shapes, with every order and turn that their spreads leave open.
std::vector<Pose> guessFromAxes(const Shape& model, const Shape& query);

/// The pose with the least stretch added that makes the whole shapes' spreads agree.
Pose stretchedToFit(const Shape& model, const Shape& query, const Pose& pose);

/// From balls that look alike.
std::vector<Pose> guessFromBalls(const std::vector<Ball>& sparse_of_model, const std::vector<Ball>& dense_of_query);

/// The pose after each reflection or half turn on the principal axes of either shape. If a shape is symmetric, or
/// nearly so, one of these fits about as well.
std::vector<Pose> twinsOf(const Pose& pose);

}  // namespace pcl_copydetect
