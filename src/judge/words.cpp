#include <fmt/format.h>
#include <pcl_copydetect/compare.h>

namespace pcl_copydetect {
namespace {

std::string percent(double share) {
  return fmt::format("{:.0f}%", 100 * share);
}

std::vector<std::string> changesOfPose(const Match& match) {
  std::vector<std::string> changes;
  if (match.mirrored) changes.emplace_back("mirrored");
  if (std::abs(match.scale - 1) > 0.005 + 2 * match.residual) {
    changes.push_back(match.scale < 100 ? fmt::format("scaled by {:.3g}", match.scale)
                                        : fmt::format("scaled by {:.0f}", match.scale));
  }
  if (!match.stretch.isOnes())
    changes.push_back("stretched by " + percent(match.stretch.maxCoeff() / match.stretch.minCoeff() - 1));
  return changes;
}

}  // namespace

std::string_view toString(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"different", "inconclusive", "partial", "copy"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::vector<std::string> changesIn(const Match& match) {
  if (match.identical_files) return {"identical bytes"};
  if (!match.flagged()) return {};
  std::vector<std::string> changes = changesOfPose(match);
  if (match.moved && !match.mirrored) changes.emplace_back("moved");
  if (match.verdict == Verdict::kPartial || std::abs(match.query_coverage - match.model_coverage) > 0.04) {
    // The tolerance leaves out the farthest few in a hundred of even a whole noisy copy.
    const double whole = std::max(match.query_coverage, match.model_coverage) - 0.04;
    if (match.model_coverage < std::max(0.9, whole)) changes.emplace_back("cut");
    if (match.query_coverage < std::max(0.9, whole)) changes.emplace_back("added to");
  } else if (!match.same_triangles) {
    changes.emplace_back("remeshed");
  } else if (match.residual > 1e-4) {
    changes.emplace_back("noised or smoothed");
  }
  if (changes.empty()) changes.emplace_back("re-exported");
  return changes;
}

std::string describe(const Match& match) {
  if (match.identical_files) return "copy: the two files are identical, byte for byte";
  if (match.verdict == Verdict::kInconclusive) return "inconclusive: " + match.reason;
  if (match.verdict == Verdict::kDifferent) return "different: no substantial, distinctive part is the same surface";
  std::string sentence = fmt::format("{}: {} of the query is {} of the model", toString(match.verdict),
                                     percent(match.query_coverage), percent(match.model_coverage));
  const std::vector<std::string> changes = changesOfPose(match);
  for (std::size_t i = 0; i < changes.size(); ++i)
    sentence += (i > 0 && i + 1 == changes.size() ? " and " : ", ") + changes[i];
  return sentence;
}

}  // namespace pcl_copydetect
