#include "report/metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pcl_copydetect {

double chanceInTop(const std::vector<double>& scores, std::size_t truth, std::size_t k) {
  const auto better = std::count_if(scores.begin(), scores.end(), [&](double score) { return score > scores[truth]; });
  const auto tied = std::max<std::ptrdiff_t>(1, std::count(scores.begin(), scores.end(), scores[truth]));
  return std::clamp((static_cast<double>(k) - static_cast<double>(better)) / static_cast<double>(tied), 0.0, 1.0);
}

Separation separate(std::vector<double> of_copies, std::vector<double> of_others) {
  std::sort(of_copies.begin(), of_copies.end());
  std::sort(of_others.begin(), of_others.end());
  const auto rate = [](const std::vector<double>& sorted, double threshold) {
    const auto passed = sorted.end() - std::lower_bound(sorted.begin(), sorted.end(), threshold);
    return sorted.empty() ? 0 : static_cast<double>(passed) / static_cast<double>(sorted.size());
  };
  Separation result;
  if (of_copies.empty()) return result;
  double widest = -2;
  for (const double threshold : of_copies) {
    const double tpr = rate(of_copies, threshold), fpr = rate(of_others, threshold);
    if (tpr - fpr > widest)
      std::tie(widest, result.threshold, result.tpr, result.fpr) = std::tuple(tpr - fpr, threshold, tpr, fpr);
  }
  // From the others' median on, which leaves room to see where the two rates part.
  const double low =
      std::min(result.threshold, of_others.empty() ? of_copies.front() : of_others[of_others.size() / 2]);
  for (int step = 0; step <= 200; ++step) {
    const double threshold = std::min(of_copies.back(), low + (of_copies.back() - low) * step / 200);
    result.true_rate.points.push_back({threshold, rate(of_copies, threshold)});
    result.false_rate.points.push_back({threshold, rate(of_others, threshold)});
  }
  return result;
}

RankingQuality qualityOf(const std::vector<bool>& relevant) {
  RankingQuality quality;
  const auto total = static_cast<double>(std::count(relevant.begin(), relevant.end(), true));
  double found = 0, gain = 0, ideal = 0;
  for (std::size_t i = 0; i < relevant.size(); ++i) {
    if (!relevant[i]) continue;
    const auto rank = static_cast<double>(i + 1);
    found += 1;
    quality.average_precision += found / rank / total;
    gain += 1 / std::log2(rank + 1);
    ideal += 1 / std::log2(found + 1);
    for (std::size_t level = 0; static_cast<double>(level) * total <= 10 * found; ++level) {
      quality.precisions.at(level) = std::max(quality.precisions.at(level), found / rank);
    }
  }
  quality.ndcg = ideal > 0 ? gain / ideal : 0;
  return quality;
}

std::string plotAsSvg(const std::string& title, const std::string& x_label, const std::vector<Curve>& curves) {
  constexpr double kLeft = 60, kTop = 64, kWidth = 520, kHeight = 300;
  constexpr std::array<const char*, 3> kColours{"#0072b2", "#d55e00", "#009e73"};
  double low = INFINITY, high = -INFINITY;
  for (const Curve& curve : curves) {
    for (const auto& [x, y] : curve.points) std::tie(low, high) = std::pair(std::min(low, x), std::max(high, x));
  }
  if (!(low < high)) std::tie(low, high) = std::isfinite(low) ? std::pair(low - 1, low + 1) : std::pair(0.0, 1.0);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 620 420" font-family="sans-serif" font-size="13" text-anchor="middle">)"
      R"(<rect width="620" height="420" fill="#fff"/><text x="320" y="24" font-size="16">{}</text><text x="320" y="408">{}</text>)",
      title, x_label);
  for (int tick = 0; tick <= 5; ++tick) {
    const double share = tick / 5.0, x = kLeft + share * kWidth, y = kTop + (1 - share) * kHeight;
    svg += fmt::format(R"(<path d="M{} {}h{}M{} {}v{}" stroke="#ddd"/>)", kLeft, y, kWidth, x, kTop, kHeight);
    svg += fmt::format(R"(<text x="{}" y="{}">{:.1f}</text>)", kLeft - 20, y + 4, share);
    svg += fmt::format(R"(<text x="{}" y="{}">{:.4g}</text>)", x, kTop + kHeight + 20, low + share * (high - low));
  }
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const char* colour = kColours.at(i % kColours.size());
    svg += fmt::format(
        R"(<text x="{}" y="50" fill="{}">{}</text><polyline fill="none" stroke="{}" stroke-width="2" points=")",
        kLeft + kWidth * (static_cast<double>(i) + 0.5) / static_cast<double>(curves.size()), colour, curves[i].name,
        colour);
    for (const auto& [x, y] : curves[i].points) {
      svg += fmt::format("{:.1f},{:.1f} ", kLeft + kWidth * (x - low) / (high - low), kTop + (1 - y) * kHeight);
    }
    svg += R"("/>)";
  }
  return svg + "</svg>\n";
}

}  // namespace pcl_copydetect
