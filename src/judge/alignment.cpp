#include "judge/alignment.h"

#include "align/guesses.h"
#include "align/refine.h"
#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

constexpr std::size_t kTrialSamples = 192, kFinalSamples = 1024;
constexpr float kRoughReach = 0.06F;

struct Guess {
  Pose pose;
  float fit;
};

class Alignment {
 public:
  Alignment(const Described& model, const Described& query) : model_(model), query_(query) {}

  /// Whether one shape lies so wholly and closely on the other that no other guess can be better.
  bool settled() const {
    const float tolerance = 0.012F;
    const float query = best_.of_query.shareWithin(tolerance), model = best_.of_model.shareWithin(tolerance);
    return std::min(query, model) > 0.9F || (std::max(query, model) > 0.98F && best_.cost < 0.4F);
  }

  void tryExact(const std::vector<Pose>& poses) {
    std::vector<float> merits(poses.size());
    for (std::size_t i = 0; i < poses.size(); ++i) {
      merits[i] = 1 - Evidence(model_, query_, poses[i], 32).cost - (isMirrored(poses[i]) ? 0.01F : 0);
      if (merits[i] > 0.995F) break;
    }
    for (const std::uint32_t i : bestOf(merits, 3)) {
      if (merits[i] < std::max(0.15F, 0.9F - best_.cost)) break;
      consider(refine(model_, query_, poses[i], {true, 128, 6, 0.01F}), false);
      if (exact() && !isMirrored(best_.pose)) break;
    }
  }

  void tryConnected(const std::optional<PosePair>& poses) {
    if (!poses) return;
    polish(poses->similar);
    if (gapBetween(poses->similar, poses->stretched) > 0.01F) polish(poses->stretched, Freedom::kStretch);
  }

  /// Narrows many rough poses down in rounds, each with more samples and fewer poses.
  void tryRough(const std::vector<Pose>& poses, bool whole) {
    std::vector<Guess> guesses;
    float top = 0;
    for (const Pose& pose : poses) {
      const float fit = roughFit(model_, query_, pose, 32, 0.16F, 0.55F * top);
      top = std::max(top, fit);
      if (fit > 0) guesses.push_back({pose, fit});
    }
    guesses = improve(distinctBest(guesses, whole ? 16 : 32, 0.3F), {false, 48, 4, 0.25F}, 64, 0.08F);
    guesses = improve(distinctBest(guesses, 6, 0.2F), {false, 160, 8, 0.12F}, 256, kRoughReach);
    guesses = distinctBest(guesses, 3, 0.1F);
    for (const Guess& guess : guesses) {
      if (guess.fit > rough_.fit) rough_ = guess;
      if (guess.fit < 0.94F * rough_.fit || (exact() && !isMirrored(best_.pose))) break;
      if (guess.fit > 0.45F * ceiling()) polish(guess.pose);
    }
    if (guesses.empty() || guesses[0].fit < 0.8F * rough_.fit || exact()) return;
    tryStretched(guesses, whole);
  }

  /// Nearly symmetric shapes have several good poses, of which the rough rounds may have kept a wrong one.
  void tryTwins() {
    if (best_.cost > 0.75F || (exact() && !isMirrored(best_.pose))) return;
    std::vector<Guess> twins;
    const float own = roughFit(model_, query_, best_.pose, 128, kRoughReach);
    const Freedom freedom = stretched_ ? Freedom::kStretch : Freedom::kSimilarity;
    for (const Pose& twin : twinsOf(best_.pose)) {
      const float fit = roughFit(model_, query_, twin, 128, 1.5F * kRoughReach, 0.8F * own);
      if (fit > 0.85F * own) twins.push_back({twin, fit + (isMirrored(twin) ? 0 : 0.02F)});
    }
    for (const Guess& twin : distinctBest(twins, 4, 0.2F)) {
      if (!exact() || (isMirrored(best_.pose) && !isMirrored(twin.pose))) polish(twin.pose, freedom);
    }
  }

  Evidence finish(bool measure_failure) const {
    if (best_.of_query.values.empty() && measure_failure) return {model_, query_, rough_.pose, kTrialSamples};
    if (best_.cost > 0.75F) return best_;
    const Freedom freedom = stretched_ ? Freedom::kStretch : Freedom::kSimilarity;
    const float reach = std::clamp(6 * best_.of_query.medianWithin(0.03F), 0.001F, 0.04F);
    return {model_, query_, exact() ? best_.pose : refine(model_, query_, best_.pose, {true, 512, 3, reach, freedom}),
            kFinalSamples};
  }

 private:
  bool exact() const { return std::max(best_.of_query.shareWithin(2e-4F), best_.of_model.shareWithin(2e-4F)) > 0.99F; }

  /// The rough fit that a true copy would have. It is low where surfaces lie closer together than the grid resolves.
  float ceiling() {
    const auto own = [](const Shape& shape) { return roughFit(shape, shape, Pose::Identity(), 128, kRoughReach); };
    if (ceiling_ == 0) ceiling_ = std::min(own(model_), own(query_));
    return ceiling_;
  }

  static std::vector<Guess> distinctBest(std::vector<Guess> guesses, std::size_t count, float apart) {
    std::stable_sort(guesses.begin(), guesses.end(), [](const Guess& a, const Guess& b) { return a.fit > b.fit; });
    std::vector<Guess> kept;
    for (const Guess& guess : guesses) {
      if (kept.size() == count) break;
      const auto near = [&](const Guess& other) { return gapBetween(other.pose, guess.pose) < apart; };
      if (std::none_of(kept.begin(), kept.end(), near)) kept.push_back(guess);
    }
    return kept;
  }

  std::vector<Guess> improve(std::vector<Guess> guesses, const Refinement& how, std::size_t samples,
                             float reach) const {
    for (Guess& guess : guesses) {
      guess.pose = refine(model_, query_, guess.pose, how);
      guess.fit = roughFit(model_, query_, guess.pose, samples, reach);
    }
    return guesses;
  }

  void tryStretched(std::vector<Guess> guesses, bool whole) {
    for (std::size_t i = 0, count = whole ? guesses.size() : 0; i < count; ++i) {
      guesses.push_back({stretchedToFit(model_, query_, guesses[i].pose), 0});
    }
    const Refinement how{false, 160, 8, 0.2F, Freedom::kStretch};
    const std::vector<Guess> stretched = distinctBest(improve(guesses, how, 256, kRoughReach), 1, 0);
    if (stretched[0].fit > std::max(0.65F * ceiling(), 0.97F * rough_.fit))
      polish(stretched[0].pose, Freedom::kStretch);
  }

  void polish(const Pose& pose, Freedom freedom = Freedom::kSimilarity) {
    const auto near = [&](const auto& earlier) {
      return earlier.second == freedom && gapBetween(earlier.first, pose) < 0.05F;
    };
    if (std::any_of(polished_.begin(), polished_.end(), near)) return;
    polished_.emplace_back(pose, freedom);
    consider(refine(model_, query_, pose, {true, 128, 10, 0.06F, freedom}), freedom == Freedom::kStretch);
  }

  void consider(const Pose& pose, bool stretched) {
    // A stretch has five more freedoms, which bring look-alikes within any loose tolerance.
    const auto burden = [](const Evidence& evidence, bool with_stretch) {
      return evidence.cost + (with_stretch ? 0.02F + 0.25F * evidence.cost : 0) +
             (isMirrored(evidence.pose) ? 0.002F + 0.03F * evidence.cost * (1 - evidence.cost) : 0);
    };
    Evidence evidence(model_, query_, pose, kTrialSamples);
    const float close = std::max(evidence.of_query.shareWithin(0.006F), evidence.of_model.shareWithin(0.006F));
    if (stretched && close < 0.85F && !sameConnectivity(model_, query_)) return;
    if (burden(evidence, stretched) >= burden(best_, stretched_)) return;
    best_ = std::move(evidence);
    stretched_ = stretched;
  }

  const Described& model_;
  const Described& query_;
  Guess rough_{Pose::Identity(), 0};
  std::vector<std::pair<Pose, Freedom>> polished_;
  Evidence best_;
  bool stretched_ = false;
  float ceiling_ = 0;
};

}  // namespace

Evidence bestAlignment(const Described& model, const Described& query, Effort effort) {
  Alignment alignment(model, query);
  alignment.tryExact(guessFromTriangles(model, query));
  if (!alignment.settled()) alignment.tryConnected(guessFromConnectivity(model, query));
  if (!alignment.settled()) alignment.tryRough(guessFromAxes(model, query), true);
  if (!alignment.settled() && effort >= Effort::kParts) {
    alignment.tryRough(guessFromBalls(model.sparse(), query.dense()), false);
  }
  if (!alignment.settled() && effort >= Effort::kEverything) {
    std::vector<Pose> poses = guessFromBalls(query.sparse(), model.dense());
    for (Pose& pose : poses) pose = pose.inverse();
    alignment.tryRough(poses, false);
  }
  alignment.tryTwins();
  return alignment.finish(effort == Effort::kEverything);
}

}  // namespace pcl_copydetect
