#pragma once

#include <Eigen/SparseCore>

#include "scan/model_views.h"
#include "scan/tree_field.h"

namespace pcl_copydetect {

struct Likeness {
  std::int64_t model;
  double likeness;
};

/// The models that look most like model `own`, by its views and its patches, likest first.
std::vector<Likeness> likestModels(std::size_t own, const std::vector<ModelViews>& views, const TreeField& field,
                                   std::vector<SpinPatch> patches);

/// Models that look alike, joined. A scan that resembles a few chairs resembles the chairs next to them too.
class NeighbourGraph {
 public:
  NeighbourGraph() = default;
  explicit NeighbourGraph(const std::vector<std::vector<Likeness>>& lists);

  /// Lets the best of the scores flow along the edges.
  std::vector<float> diffuse(const std::vector<float>& scores) const;

 private:
  Eigen::SparseMatrix<float> edges_;
};

/// In standard deviations from their mean.
std::vector<float> standardised(std::vector<float> scores);

}  // namespace pcl_copydetect
