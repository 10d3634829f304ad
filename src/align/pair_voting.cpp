#include "align/pair_voting.h"

#include <bitset>
#include <numbers>
#include <numeric>
#include <span>

#include "align/render.h"
#include "align/voting_kernels.h"
#include "spatial/voxels.h"

namespace pcl_copydetect {
namespace {

constexpr float kCircle = 2 * std::numbers::pi_v<float>;
constexpr unsigned kTurns = 32, kTally = kTurns * PairTable::kMostPoints;
/// The other normal's direction: rings of latitude, with cells of about 22 degrees. Machined parts are full of right
/// angles, so those lie in the middle of a cell.
constexpr std::array<int, 9> kRingCells{1, 8, 12, 16, 16, 16, 12, 8, 1}, kRingStarts{0, 1, 9, 21, 37, 53, 69, 81, 89};
constexpr int kDirections = 90, kHeights = 2 * SurfacePairs::kReach + 1;
constexpr int kFeatures = (SurfacePairs::kReach + 1) * kHeights * kDirections;

/// Of a number that is not negative.
int nearest(float value) {
  return (static_cast<int>(2 * value) + 1) / 2;
}

}  // namespace

std::vector<OrientedPoint> merged(const std::vector<OrientedPoint>& points, float step, float least_area) {
  constexpr float kSameDirection = 0.82F;
  constexpr std::uint32_t kNone = UINT32_MAX;
  Points places(points.size());
  std::transform(points.begin(), points.end(), places.begin(), [](const OrientedPoint& point) { return point.at; });
  const Voxels voxels(places, step);
  // Each cell's sums are chained.
  std::vector<std::uint32_t> firsts(voxels.size(), kNone), nexts;
  std::vector<OrientedPoint> sums;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const OrientedPoint& point = points[i];
    std::uint32_t &first = firsts[voxels.cellOf(i)], own = first;
    while (own != kNone && sums[own].normal.dot(point.normal) < kSameDirection * sums[own].area) own = nexts[own];
    if (own == kNone) {
      nexts.push_back(first);
      own = first = sums.size();
      sums.push_back({{Eigen::Vector3f::Zero(), Eigen::Vector3f::Zero()}});
    }
    sums[own].at += point.area * point.at;
    sums[own].normal += point.area * point.normal;
    sums[own].area += point.area;
    sums[own].views |= point.views;
  }
  std::vector<OrientedPoint> means;
  for (const OrientedPoint& sum : sums) {
    if (sum.area > least_area) means.push_back({{sum.at / sum.area, sum.normal.normalized()}, sum.area, sum.views});
  }
  return means;
}

SurfacePairs SurfacePairs::onObject(const SurfacePoint& reference, const std::vector<SurfacePoint>& others,
                                    float step) {
  const Eigen::Matrix3f turn = lookingAlong(reference.normal), shrink = turn / step;
  SurfacePairs seen{Eigen::Translation3f(reference.at) * Pose(turn.transpose()), {}};
  seen.pairs.reserve(others.size());
  // A pair that repeats another would vote twice. A rare collision loses one vote.
  std::bitset<1U << 14U> met;
  PairBlock block{};
  for (auto next = others.begin(); next != others.end();) {
    std::size_t count = 0;
    for (; next != others.end() && count < kPairsPerBlock; ++next) {
      const Eigen::Vector3f at = shrink * (next->at - reference.at);
      setLane(block.at, count, at);
      setLane(block.normal, count, turn * next->normal);
      count += at.squaredNorm() < kReach * kReach ? 1 : 0;
    }
    kernels::measurePairs(block);
    for (std::size_t i = 0; i < count; ++i) {
      const int distance = nearest(block.distance[i]), height = nearest(block.at[2][i] + kReach);
      const int ring = nearest(16 * block.tilt[i]);
      // Straight above, the turn is unknown. In the reference's own plane, a pair fits anywhere on any flat face.
      if (distance == 0 || (ring == 0 && std::abs(height - kReach) <= distance / 8)) continue;
      const float twist = block.twist[i] + (block.twist[i] < 0 ? 1.0F : 0.0F);
      const int cell = nearest(static_cast<float>(kRingCells[ring]) * twist);
      const auto feature = static_cast<std::uint16_t>((distance * kHeights + height) * kDirections + kRingStarts[ring] +
                                                      (cell < kRingCells[ring] ? cell : 0));
      const auto bearing = static_cast<std::uint16_t>(nearest(kTurns * (block.bearing[i] + 1)) % kTurns);
      const std::size_t mark = ((feature * 0x9E3779B1U >> 16U) + bearing) % met.size();
      if (!met[mark]) seen.pairs.push_back({feature, bearing});
      met[mark] = true;
    }
  }
  return seen;
}

SurfacePairs SurfacePairs::inFrame(const SurfacePoint& reference, const std::vector<SurfacePoint>& others, float step) {
  // Within this many steps all count; beyond it, about equally many for each doubling of the distance.
  constexpr float kSurelyNear = 4.5F;
  const float limit = kSurelyNear * kSurelyNear * step * step * static_cast<float>(others.size());
  std::vector<SurfacePoint> near;
  for (std::size_t i = 0; i < others.size(); ++i) {
    const float distance2 = (others[i].at - reference.at).squaredNorm();
    if (distance2 * static_cast<float>(i) < limit && distance2 < kReach * kReach * step * step)
      near.push_back(others[i]);
  }
  return onObject(reference, near, step);
}

PairTable::PairTable(const std::vector<OrientedPoint>& points, float step) : starts_(kFeatures + 2) {
  std::vector<SurfacePairs> around;
  std::vector<SurfacePoint> others;
  for (const OrientedPoint& point : points) {
    others.clear();
    std::copy_if(points.begin(), points.end(), std::back_inserter(others),
                 [&](const OrientedPoint& other) { return (other.views & point.views) != 0; });
    inward_.push_back(
        around.emplace_back(SurfacePairs::onObject(point, others, step)).outward.inverse(Eigen::Isometry));
    for (const SurfacePairs::Pair& pair : around.back().pairs) ++starts_[pair.feature + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  ballots_.resize(starts_.back());
  for (std::size_t point = 0; point < around.size(); ++point) {
    for (const SurfacePairs::Pair& pair : around[point].pairs)
      ballots_[starts_[pair.feature + 1]++] = (kTurns - pair.turn) % kTurns * kMostPoints + point;
  }
}

std::vector<Pose> PairTable::vote(const SurfacePairs& seen, float scale, std::size_t count) const {
  alignas(64) std::array<std::uint8_t, kTally> tally{};
  // A pair gives a pose one vote at most, so no count overflows.
  const auto pairs = std::span(seen.pairs).first(std::min<std::size_t>(seen.pairs.size(), UINT8_MAX));
  for (const SurfacePairs::Pair& pair : pairs) __builtin_prefetch(ballots_.data() + starts_[pair.feature]);
  for (const SurfacePairs::Pair& pair : pairs) {
    const unsigned shift = pair.turn * kMostPoints;
    const std::uint16_t* end = ballots_.data() + starts_[pair.feature + 1];
    for (const std::uint16_t* ballot = ballots_.data() + starts_[pair.feature]; ballot != end; ++ballot)
      ++tally[(*ballot + shift) % kTally];
  }
  std::vector<Pose> votes;
  while (votes.size() < count) {
    const Peak peak = kernels::takePeak(tally.data(), kTurns, kMostPoints);
    if (peak.count < 3) break;
    const Eigen::AngleAxisf turn(kCircle * peak.turn / kTurns, Eigen::Vector3f::UnitZ());
    votes.push_back(seen.outward * Pose(scale * turn.toRotationMatrix()) * inward_[peak.point]);
  }
  return votes;
}

}  // namespace pcl_copydetect
