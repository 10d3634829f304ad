#include "align/cpd/levels.h"

#include <fmt/format.h>

#include "base/parallel.h"

namespace pcl_copydetect {

CpdCloud::CpdCloud(const std::vector<Eigen::Vector3d>& points, std::string_view role, bool coarse) {
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    if (points[i].allFinite()) origin.push_back(i);
  }
  if (origin.empty()) throw Error(fmt::format("the {} has no point with finite coordinates", role));
  const auto count = static_cast<double>(size());
  const Eigen::Vector3d& anchor = points[origin.front()];
  for (const std::uint32_t i : origin) centre += points[i] - anchor;
  centre = anchor + centre / count;
  for (const std::uint32_t i : origin) radius += (points[i] - centre).squaredNorm();
  radius = std::sqrt(radius / count);
  if (radius == 0) throw Error(fmt::format("the {} has no extent: all its points coincide", role));
  if (!std::isfinite(radius)) throw Error(fmt::format("the {} has coordinates too large to work with", role));

  Points level(size());
  for (std::size_t i = 0; i < size(); ++i) level[i] = ((points[origin[i]] - centre) / radius).cast<float>();
  const std::vector<std::uint32_t> order = kdOrder(level, coarse ? 2 : kPointsPerLeaf);
  origin = reordered(origin, order);
  level = reordered(level, order);

  constexpr std::size_t kCoarsest = 128;
  std::vector<float> weights(size(), 1);
  for (double blur2 = 0;;) {
    weights.resize(chunkCount(level.size(), kPointsPerLeaf) * kPointsPerLeaf, 0);
    levels.push_back({PointTree(level), weights, blur2});
    if (!coarse || level.size() < 2 * kCoarsest) return;
    const std::size_t halved = chunkCount(level.size(), 2);
    for (std::size_t i = 0; i < halved; ++i) {
      const float first = weights[2 * i], second = weights[2 * i + 1];
      const Eigen::Vector3f step = level[std::min(2 * i + 1, level.size() - 1)] - level[2 * i];
      blur2 += first * second / (first + second) * step.squaredNorm() / count;
      level[i] = level[2 * i] + second / (first + second) * step;
      weights[i] = first + second;
    }
    level.resize(halved);
    weights.resize(halved);
  }
}

}  // namespace pcl_copydetect
