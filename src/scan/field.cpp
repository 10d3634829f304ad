#include "scan/field.h"

namespace pcl_copydetect {

Field::Field(const Points& patches, float epsilon) {
  std::vector<float> degrees(patches.size());
  for (std::uint32_t i = 0; i < patches.size(); ++i) {
    for (std::uint32_t j = 0; j < i; ++j) {
      if ((patches[i] - patches[j]).squaredNorm() > epsilon * epsilon) continue;
      edges_.emplace_back(j, i);
      degrees[i] += 1;
      degrees[j] += 1;
    }
  }
  scales_.resize(static_cast<Eigen::Index>(edges_.size()));
  for (Eigen::Index e = 0; e < scales_.size(); ++e) {
    scales_[e] =
        0.99F * kUnaryWeight / (1 - kUnaryWeight) / std::max(degrees[edges_[e].first], degrees[edges_[e].second]);
  }
}

Eigen::VectorXf Field::penalties(const Points& matched) const {
  Eigen::VectorXf distances(scales_.size());
  for (Eigen::Index e = 0; e < distances.size(); ++e)
    distances[e] = (matched[edges_[e].first] - matched[edges_[e].second]).norm();
  return distances.cwiseMin(1).cwiseProduct(scales_);
}

Eigen::VectorXf Field::solve(const Eigen::VectorXf& penalties, const Eigen::VectorXf& unary) const {
  Eigen::VectorXf y = Eigen::VectorXf::Zero(unary.size()), residual = kUnaryWeight * unary, direction = residual,
                  image = y;
  float left = residual.squaredNorm();
  const float enough = 1e-7F * left;
  for (int iteration = 0; iteration < 100 && left > enough; ++iteration) {
    image = kUnaryWeight * direction;
    for (Eigen::Index e = 0; e < penalties.size(); ++e) {
      const auto& [i, j] = edges_[e];
      image[i] += (1 - kUnaryWeight) * penalties[e] * direction[j];
      image[j] += (1 - kUnaryWeight) * penalties[e] * direction[i];
    }
    const float step = left / direction.dot(image), before = left;
    y += step * direction;
    residual -= step * image;
    left = residual.squaredNorm();
    direction = residual + left / before * direction;
  }
  return y;
}

}  // namespace pcl_copydetect
