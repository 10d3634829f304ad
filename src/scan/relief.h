#pragma once

#include <Eigen/Core>

#include "scan/view_kernels.h"
#include "spatial/kd_order.h"

namespace pcl_copydetect {

/// The side of the cells that a view is drawn into, in its radius. Its points should lie closer together than this.
constexpr float kReliefCell = 0.125F;
/// Thirteen kinds of detail, on each of five rings.
constexpr int kReliefKinds = 13, kReliefRings = 5;

/// A row for each kind and ring; two columns, the cosine and sine terms, for each wave around the ring.
using Relief = Eigen::Matrix<float, kReliefKinds * kReliefRings, 2 * kReliefWaves>;

/// Where a view along z has outlines, slopes and creases, and which way they run. Objects of one kind share these even
/// when their silhouettes hardly overlap. It is of unit length, or zero for an empty view, and blind to position and
/// size; a turn about z only shifts its phases.
Relief reliefOf(const Points& view);

}  // namespace pcl_copydetect
