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
  changes.insert(changes.end(), match.deformations.begin(), match.deformations.end());
  return changes;
}

/// Whether the regions are copies of one place of the model, and not its pieces.
bool areInstances(const Match& match) {
  double total = 0;
  for (const Region& region : match.regions) total += region.model_coverage;
  return match.regions.size() > 1 && total > 1.7 * match.model_coverage;
}

std::string relationInWords(const Match& match) {
  const std::size_t count = match.regions.size();
  const std::string pieces = count < 2             ? ""
                             : areInstances(match) ? fmt::format(", {} times", count)
                                                   : fmt::format(", in {} pieces", count);
  switch (*match.relation) {
    case Relation::kSame:
      if (match.deformed) return "the query is the whole model, deformed";
      return match.modified ? "the query is the model, modified in places" : "the query is the whole model" + pieces;
    case Relation::kContains:
      return "the query holds the whole model" + pieces;
    case Relation::kPiece:
      return "the query is a part of the model" + pieces;
    case Relation::kOverlap:
      break;
  }
  return "the two share a part" + pieces;
}

std::string objectsInWords(const Region& region) {
  std::string words;
  if (!region.query_part.empty()) words += fmt::format("; in the query's object \"{}\"", region.query_part);
  if (!region.model_part.empty()) words += fmt::format("; in the model's object \"{}\"", region.model_part);
  return words;
}

}  // namespace

std::string_view toString(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"different", "inconclusive", "partial", "copy"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

std::string_view toString(Relation relation) {
  constexpr std::array<std::string_view, 4> kNames{"same", "contains", "piece", "overlap"};
  return kNames.at(static_cast<std::size_t>(relation));
}

std::vector<std::string> changesIn(const Match& match) {
  if (match.identical_files) return {"identical bytes"};
  if (!match.flagged()) return {};
  std::vector<std::string> changes = changesOfPose(match);
  if (match.moved && !match.mirrored) changes.emplace_back("moved");
  if (match.verdict == Verdict::kPartial) {
    if (match.regions.size() > 1) changes.emplace_back(areInstances(match) ? "repeated" : "split");
    if (match.modified) changes.emplace_back("modified");
    if (match.relation == Relation::kPiece || match.relation == Relation::kOverlap) changes.emplace_back("cut");
    if (match.relation == Relation::kContains || match.relation == Relation::kOverlap) changes.emplace_back("added to");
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
  if (match.verdict == Verdict::kDifferent) return "different: they share no more than unrelated models can";
  std::string sentence = fmt::format("{}: {} of the query is {} of the model", toString(match.verdict),
                                     percent(match.query_coverage), percent(match.model_coverage));
  const std::vector<std::string> changes = changesOfPose(match);
  for (std::size_t i = 0; i < changes.size(); ++i)
    sentence += (i > 0 && i + 1 == changes.size() ? " and " : ", ") + changes[i];
  if (match.verdict == Verdict::kCopy || !match.relation) return sentence;
  return sentence + "; " + relationInWords(match) + (match.regions.empty() ? "" : objectsInWords(match.regions[0]));
}

}  // namespace pcl_copydetect
