#include "describe/balls.h"

#include "base/statistics.h"
#include "describe/projection.h"

namespace pcl_copydetect {
namespace {

constexpr float kLargestRadius = 2.2F;

std::vector<Ball> ballsDownTo(const BallSource& source, float least_radius, float step, float apart, std::size_t most) {
  std::vector<std::vector<Ball>> by_radius(static_cast<int>(std::log(kLargestRadius / least_radius) / std::log(step)) +
                                           1);
  parallelFor(by_radius.size(), [&](std::size_t i) {
    const float radius = kLargestRadius / std::pow(step, static_cast<float>(i));
    for (const Eigen::Vector3f& centre : source.centres(radius, apart, most)) {
      by_radius[i].push_back(source.ball(centre, radius));
    }
  });
  std::vector<Ball> balls;
  for (const std::vector<Ball>& some : by_radius) balls.insert(balls.end(), some.begin(), some.end());
  return balls;
}

}  // namespace

BallSource::BallSource(const Points& samples) {
  Points points = reordered(samples, kdOrder(samples, 2));
  for (float blur2 = 0;;) {
    levels_.push_back({PointTree(points), std::sqrt(blur2)});
    if (points.size() < 64) return;
    const std::size_t halved = points.size() / 2;
    for (std::size_t i = 0; i < halved; ++i) {
      blur2 += (points[2 * i] - points[2 * i + 1]).squaredNorm() / static_cast<float>(4 * halved);
      points[i] = (points[2 * i] + points[2 * i + 1]) / 2;
    }
    points.resize(halved);
  }
}

const PointTree& BallSource::levelWithin(float blur) const {
  return std::find_if(levels_.rbegin(), levels_.rend(), [&](const Level& level) { return level.blur <= blur; })->points;
}

Points BallSource::centres(float radius, float apart, std::size_t most) const {
  constexpr int kSteps = 5;
  const auto& leaves = levelWithin(radius / 7).leaves();
  auto level = levels_.rbegin();
  while (level + 1 != levels_.rend() && level->blur > radius / 5 && level->points.size() < 3 * most) ++level;
  Points centres(level->points.size());
  for (std::size_t i = 0; i < centres.size(); ++i) centres[i] = level->points.point(i);
  std::vector<float> seeds(centres.size(), 1);
  for (int step = 1; step <= kSteps; ++step) {
    for (Eigen::Vector3f& centre : centres) kernels::shiftBall(leaves.data(), leaves.size(), radius, centre.data());
    if (step != 2 && step != kSteps) continue;
    // Seeds that have met go on as one.
    const float near2 = std::pow(apart * radius * (step == kSteps ? 1 : 0.7F), 2.0F);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < centres.size(); ++i) {
      std::size_t twin = kept;
      while (twin > 0 && (centres[twin - 1] - centres[i]).squaredNorm() > near2) --twin;
      if (twin == 0) {
        centres[kept] = centres[i];
        seeds[kept++] = seeds[i];
      } else {
        seeds[twin - 1] += seeds[i];
        centres[twin - 1] += seeds[i] / seeds[twin - 1] * (centres[i] - centres[twin - 1]);
      }
    }
    centres.resize(kept);
    seeds.resize(kept);
  }
  const std::vector<std::uint32_t> spread = spreadOrder(centres.size());  // breaks ties evenly
  return reordered(reordered(centres, spread), bestOf(reordered(seeds, spread), most));
}

Spectrum BallSource::spectrum(const Eigen::Vector3f& centre, float radius, Eigen::Matrix3f* axes) const {
  return spectrumOf(levelWithin(radius / 14), centre, radius, axes);
}

Spectrum spectrumOf(const PointTree& points, const Eigen::Vector3f& centre, float radius, Eigen::Matrix3f* axes) {
  const auto& leaves = points.leaves();
  BallMoments moments{};
  BallHarmonics harmonics{};
  kernels::expandBall(leaves.data(), leaves.size(), radius, centre.data(), moments, harmonics);
  if (axes != nullptr) {
    const auto& [xx, xy, xz, yy, yz, zz] = moments.second;
    const Eigen::Vector3f first(moments.first.data());
    const Eigen::Matrix3f second{{xx, xy, xz}, {xy, yy, yz}, {xz, yz, zz}};
    *axes = principalAxes(second - first * first.transpose() / (moments.weight + 1e-20F));
  }
  const float total = Eigen::Vector4f(harmonics[0].data()).sum() + 1e-10F;
  Spectrum spectrum;
  Eigen::Index next = 0;
  for (std::size_t degree = 0; degree < kDegrees; ++degree) {
    Eigen::Matrix4f products = Eigen::Matrix4f::Zero();
    for (std::size_t h = degree * degree; h < (degree + 1) * (degree + 1); ++h) {
      const Eigen::Vector4f shells(harmonics[h].data());
      products.noalias() += shells * shells.transpose();
    }
    // Like a square root of each product, but without its steepness around zero.
    const Eigen::Vector4f damping = (products.diagonal().array() + 1e-6F * total * total).sqrt().sqrt().inverse();
    products = damping.asDiagonal() * products * damping.asDiagonal() / total;
    for (int a = 0; a < 4; ++a) {
      for (int b = a; b < 4; ++b) spectrum[next++] = products(a, b);
    }
  }
  return spectrum;
}

Ball BallSource::ball(const Eigen::Vector3f& centre, float radius) const {
  Ball ball{centre, radius, {}, {}};
  ball.code = encode(spectrum(centre, radius, &ball.axes));
  return ball;
}

std::vector<Ball> sparseBalls(const BallSource& source) {
  return ballsDownTo(source, 0.43F, 1.26F, 0.25F, 32);
}

std::vector<Ball> denseBalls(const BallSource& source) {
  return ballsDownTo(source, 0.21F, std::sqrt(1.26F), 0.2F, 64);
}

}  // namespace pcl_copydetect
