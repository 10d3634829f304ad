#include "align/cpd/levels.h"

#include <fmt/format.h>

#include "base/parallel.h"
#include "base/random.h"
#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

/// As a share of sigma^2.
constexpr double kMostBlur = 0.5;

/// One far point would otherwise decide where a cloud's centre is, and how large it is.
void dropStrays(const std::vector<Eigen::Vector3d>& points, std::vector<std::uint32_t>& kept) {
  constexpr double kFar = 10;
  std::vector<Eigen::Vector3d> some(std::min<std::size_t>(kept.size(), 128));
  for (std::size_t i = 0; i < some.size(); ++i)
    some[i] = points[kept[some.size() == kept.size() ? i : scramble(i) % kept.size()]];
  std::vector<double> values(some.size());
  Eigen::Vector3d middle;
  for (int axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < some.size(); ++i) values[i] = some[i][axis];
    middle[axis] = quantile(values, 0.5);
  }
  for (std::size_t i = 0; i < some.size(); ++i) values[i] = (some[i] - middle).squaredNorm();
  const double limit2 = kFar * kFar * quantile(values, 0.85);
  const auto is_stray = [&](std::uint32_t i) { return (points[i] - middle).squaredNorm() > limit2; };
  if (limit2 > 0) kept.erase(std::remove_if(kept.begin(), kept.end(), is_stray), kept.end());
}

CpdOptions textbook() {
  CpdOptions options;
  options.accelerate = false;
  return options;
}

}  // namespace

CpdCloud::CpdCloud(const std::vector<Eigen::Vector3d>& points, std::string_view role)
    : CpdCloud(points, role, textbook()) {}

CpdCloud::CpdCloud(const std::vector<Eigen::Vector3d>& points, std::string_view role, const CpdOptions& options) {
  const bool coarse = options.accelerate;
  for (std::uint32_t i = 0; i < points.size(); ++i) {
    if (points[i].allFinite()) origin.push_back(i);
  }
  if (origin.empty()) throw Error(fmt::format("the {} has no point with finite coordinates", role));
  if (coarse && options.robust) dropStrays(points, origin);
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

std::size_t CpdCloud::levelWithin(std::size_t count) const {
  std::size_t level = 0;
  while (level + 1 < levels.size() && levels[level].tree.size() > count) ++level;
  return level;
}

double LevelSchedule::leastSigma2(double scale) const {
  return std::max(source().blur2 * scale * scale, target().blur2) / kMostBlur;
}

bool LevelSchedule::isWorthRefining(double sigma2, double scale) const {
  constexpr double kUnseenBlur = 0.02;
  const double blur2 = std::max(source().blur2 * scale * scale, target().blur2);
  return !isOnAllPoints() && (blur2 > kUnseenBlur * sigma2 || clouds_[0]->size() * clouds_[1]->size() < 30'000'000);
}

bool LevelSchedule::refine(double sigma2, double scale, bool converged) {
  const auto before = levels_;
  for (std::size_t i = 0; i < 2; ++i) {
    const double limit = kMostBlur * sigma2 / (i == 0 ? scale * scale : 1);
    if (converged && levels_[i] > 0 && isWorthRefining(sigma2, scale)) --levels_[i];
    while (levels_[i] > 0 && clouds_[i]->levels[levels_[i]].blur2 > limit) --levels_[i];
  }
  return levels_ != before;
}

}  // namespace pcl_copydetect
