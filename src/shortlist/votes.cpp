#include "shortlist/votes.h"

#include <utility>

#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

constexpr float kStepsPerRadius = 32, kStepsPerLog = 13, kLogOfLeast = -3;

struct Pair {
  std::uint64_t label;
  const Ball* ours;
  float weight;
  Eigen::Vector3f centre = Eigen::Vector3f::Zero();
  float radius = 0;
};

void unpack(Pair& pair) {
  for (unsigned int axis = 0; axis < 3; ++axis) {
    pair.centre[axis] = (static_cast<float>(pair.label >> (8 * axis) & 0xffU) - 128) / kStepsPerRadius;
  }
  pair.radius = std::exp(static_cast<float>(pair.label >> 24U & 0x3fU) / kStepsPerLog + kLogOfLeast);
}

/// The pairs are one model's, in order of label. Each of its balls counts once.
float agreement(const Pair* first, const Pair* last, const Pair& anchor) {
  const float scale = anchor.radius / anchor.ours->radius;
  float total = 0, best = 0;
  for (const Pair* pair = first; pair != last; ++pair) {
    if (pair != first && pair->label != pair[-1].label) total += std::exchange(best, 0);
    if (std::abs(pair->radius - scale * pair->ours->radius) > 0.15F * pair->radius) continue;
    const float theirs = (pair->centre - anchor.centre).norm(),
                ours = (pair->ours->centre - anchor.ours->centre).norm();
    if (std::abs(theirs - scale * ours) < 0.06F * (pair->radius + anchor.radius + theirs))
      best = std::max(best, pair->weight);
  }
  return total + best;
}

std::vector<Vote> strongest(const std::vector<Vote>& votes, std::size_t count) {
  std::vector<float> weights(votes.size());
  std::transform(votes.begin(), votes.end(), weights.begin(), [](const Vote& vote) { return vote.weight; });
  return reordered(votes, bestOf(weights, count));
}

}  // namespace

std::uint32_t placeOf(const Ball& ball) {
  auto place = static_cast<std::uint32_t>(std::lround((std::log(ball.radius) - kLogOfLeast) * kStepsPerLog));
  for (int axis = 2; axis >= 0; --axis) {
    place = place << 8U | std::lround(std::clamp(ball.centre[axis] * kStepsPerRadius + 128, 0.0F, 255.0F));
  }
  return place;
}

std::vector<Vote> voteByBalls(const std::vector<Ball>& balls, const std::vector<std::vector<CodeHit>>& hits,
                              std::size_t count) {
  std::vector<Pair> pairs;
  for (std::size_t i = 0; i < balls.size(); ++i) {
    // A hit counts by how much nearer it is than the last, which stands for chance.
    for (const CodeHit& hit : hits[i]) {
      const float lead = 1 - shareOf(hit.distance2 + 50, hits[i].back().distance2 + 50);
      pairs.push_back({hit.label, &balls[i], 0.02F + lead * lead});
    }
  }
  std::sort(pairs.begin(), pairs.end(),
            [](const Pair& a, const Pair& b) { return std::tie(a.label, a.ours) < std::tie(b.label, b.ours); });
  std::vector<Vote> votes;
  for (std::size_t first = 0, last = 0; first < pairs.size(); first = last) {
    std::vector<float> weights;
    for (; last < pairs.size() && modelOf(pairs[last].label) == modelOf(pairs[first].label); ++last) {
      unpack(pairs[last]);
      weights.push_back(pairs[last].weight);
    }
    float best = 0;
    for (const std::uint32_t anchor : bestOf(weights, 12)) {
      best = std::max(best, agreement(pairs.data() + first, pairs.data() + last, pairs[first + anchor]));
    }
    votes.push_back({modelOf(pairs[first].label), best});
  }
  return strongest(votes, count);
}

std::vector<Vote> voteByKeys(std::vector<KeyHit> hits, std::size_t count) {
  std::sort(hits.begin(), hits.end(), [](const KeyHit& a, const KeyHit& b) {
    return std::tie(a.model, a.log_scale, a.holders) < std::tie(b.model, b.log_scale, b.holders);
  });
  std::vector<Vote> votes;
  float run = 0;
  for (std::size_t i = 0; i < hits.size(); ++i) {
    const bool same_model = i > 0 && hits[i].model == hits[i - 1].model;
    if (!same_model) votes.push_back({hits[i].model, 0});
    if (!same_model || hits[i].log_scale - hits[i - 1].log_scale > 0.003F) run = 0;
    run += 1 / std::sqrt(static_cast<float>(hits[i].holders));
    votes.back().weight = std::max(votes.back().weight, run);
  }
  return strongest(votes, count);
}

}  // namespace pcl_copydetect
