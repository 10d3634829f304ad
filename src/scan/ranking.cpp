#include "scan/ranking.h"

#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

constexpr std::size_t kScanPatches = 300;

/// What `rate` gives each model for the scan's patches; for a fused scan, the mean over its viewpoints.
template <typename Rate>
std::vector<float> byPatches(const Scan& scan, const Rate& rate) {
  if (!scan.fused) return rate(patchesOf(scan.viewpoints[0].points, kScanPatches));
  std::vector<float> means;
  for (const Viewpoint& viewpoint : scan.viewpoints) {
    const std::vector<float> own = rate(patchesOf(viewpoint.points, kScanPatches / 2));
    means.resize(own.size());
    for (std::size_t i = 0; i < own.size(); ++i) means[i] += shareOf(own[i], scan.viewpoints.size());
  }
  return means;
}

std::vector<float> likenessByRelief(const Scan& scan, const TrainedCatalogue& trained) {
  std::vector<float> likeness(trained.models.size());
  for (const Viewpoint& viewpoint : scan.viewpoints) {
    const ReliefWaves waves = trained.basis.wavesOf(reliefOf(viewpoint.points));
    parallelChunks(likeness.size(), 64, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        likeness[i] = std::max(likeness[i], trained.appearances[i].likenessTo(waves));
    });
  }
  return likeness;
}

Ranking rankByField(const Scan& scan, const TrainedCatalogue& trained, const IdentifyOptions& options) {
  const bool pairwise = options.method == ScanMethod::kRtf;
  Ranking ranking{byPatches(scan, [&](const auto& patches) { return trained.field.scores(patches, pairwise); }), {}};
  for (float& score : ranking.scores) score = std::clamp(score, 0.0F, 1.0F);
  ranking.fits = ViewSearch(scan, trained.views, bestOf(ranking.scores, 1), options.scale)
                     .run(std::vector<float>(ranking.scores.size()));
  return ranking;
}

/// The models that fit best come first, with scores above a half. The rest follow by their likeness.
Ranking rankByAll(const Scan& scan, const TrainedCatalogue& trained, const IdentifyOptions& options) {
  std::vector<float> evidence = byPatches(scan, [&](const auto& patches) { return trained.field.votes(patches); });
  for (float& vote : evidence) vote = std::pow(vote, 0.3F);
  evidence = standardised(evidence);
  std::vector<std::uint32_t> all(evidence.size());
  std::iota(all.begin(), all.end(), 0);
  ViewSearch search(scan, trained.views, all, options.scale);
  Ranking ranking{{}, search.run(evidence)};
  const auto add = [&](const std::vector<float>& likeness) {
    std::ranges::transform(evidence, standardised(likeness), evidence.begin(), std::plus());
  };
  add(likenessByRelief(scan, trained));
  // Only the views know of size.
  if (options.scale) add(search.likeness());
  for (const ModelFit& fit : ranking.fits) evidence[fit.model] += std::exp(20 * (fit.score - ranking.fits[0].score));
  ranking.scores = trained.graph.diffuse(evidence);
  const float most = *std::max_element(ranking.scores.begin(), ranking.scores.end());
  const float best_fit = ranking.fits.empty() ? 0 : ranking.fits[0].score;
  for (float& score : ranking.scores) score *= std::clamp(best_fit, 0.05F, 0.499F) / most;
  for (std::size_t i = 0; i < ranking.fits.size(); ++i) {
    const ModelFit& fit = ranking.fits[i];
    const bool plausible = fit.score > 0.5F && fit.score > ranking.fits[0].score - 0.1F;
    if (plausible && i < 5) ranking.scores[fit.model] = (1 + fit.score) / 2;
  }
  const std::vector<std::uint32_t> first = bestOf(ranking.scores, 1);
  if (std::none_of(ranking.fits.begin(), ranking.fits.end(),
                   [&](const ModelFit& fit) { return fit.model == first[0]; })) {
    for (const ModelFit& fit : ViewSearch(scan, trained.views, first, options.scale).run(evidence))
      ranking.fits.push_back(fit);
  }
  return ranking;
}

}  // namespace

Ranking rank(const Scan& scan, const TrainedCatalogue& trained, const IdentifyOptions& options) {
  return (options.method == ScanMethod::kDefault ? rankByAll : rankByField)(scan, trained, options);
}

}  // namespace pcl_copydetect
