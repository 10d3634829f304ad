#pragma once

#include <pcl_copydetect/geometry.h>

namespace pcl_copydetect {

/// Laplacian smoothing: in each round, each vertex moves that share of the way to the mean of its neighbours.
void smooth(Geometry& mesh, std::size_t rounds, double share);

/// The mesh smoothed until it has shrunk to this area, as measured at unit radius. Nothing if it never does.
std::optional<Geometry> smoothedToArea(const Geometry& mesh, double area);

}  // namespace pcl_copydetect
