#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <vector>

#include "spatial/kd_order.h"

namespace pcl_copydetect {

/// The weight of the unary term, lambda in the paper.
constexpr float kUnaryWeight = 0.9F;

/// The conditional random field over a scan's patches, joined where they lie within epsilon of each other.
class Field {
 public:
  Field(const Points& patches, float epsilon);

  const std::vector<std::pair<std::uint32_t, std::uint32_t>>& edges() const { return edges_; }

  /// V's entry for each edge: by how much the distance between its patches' matches differs from its own length, up
  /// to 1. The paper takes that distance itself, which is least when a model matches all patches to one place.
  Eigen::VectorXf penalties(const Points& matched) const;

  /// Solves (lambda I + (1 - lambda) V) y = lambda unary by conjugate gradients.
  Eigen::VectorXf solve(const Eigen::VectorXf& penalties, const Eigen::VectorXf& unary) const;

 private:
  std::vector<std::pair<std::uint32_t, std::uint32_t>> edges_;
  Eigen::VectorXf lengths_;
  float strength_;
};

}  // namespace pcl_copydetect
