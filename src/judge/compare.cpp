#include <fmt/format.h>

#include <tuple>

#include "base/naming.h"
#include "judge/verdict.h"

namespace pcl_copydetect {
namespace {

Match identical() {
  Match match;
  match.verdict = Verdict::kCopy;
  match.score = match.query_coverage = match.model_coverage = 1;
  match.identical_files = true;
  return match;
}

/// Any order will do that does not depend on which shape was named first.
auto rankOf(const Shape& shape) {
  return std::tuple(shape.isMesh(), shape.area(), shape.vertices().size(), shape.frame().radius, shape.frame().centre.x());
}

std::string percent(double share) {
  return fmt::format("{:.0f}%", 100 * share);
}

std::string changesOf(const Match& match) {
  std::vector<std::string> changes;
  if (match.mirrored) changes.emplace_back("mirrored");
  if (std::abs(match.scale - 1) > 0.002 + match.residual) changes.push_back(fmt::format("scaled by {:.3g}", match.scale));
  if (!match.stretch.isOnes()) {
    changes.push_back("stretched by " + percent(match.stretch.maxCoeff() / match.stretch.minCoeff() - 1));
  }
  if (changes.empty()) return "";
  const std::string last = changes.back();
  changes.pop_back();
  return fmt::format(", {}{}{}", fmt::join(changes, ", "), changes.empty() ? "" : " and ", last);
}

}  // namespace

std::string_view toString(Verdict verdict) {
  constexpr std::array<std::string_view, 4> kNames{"different", "inconclusive", "partial", "copy"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

Match compare(const Described& model, const Described& query, Effort effort) {
  if (!model.sha256().empty() && model.sha256() == query.sha256()) return identical();
  if (effort == Effort::kEverything && rankOf(model) < rankOf(query)) {
    return judge(model, query, bestAlignment(query, model, effort).swapped());  // NOLINT(*-suspicious-call-argument)
  }
  return judge(model, query, bestAlignment(model, query, effort));
}

Match compare(const Geometry& model, const Geometry& query) {
  std::array<std::optional<Described>, 2> shapes;
  parallelFor(2, [&](std::size_t i) {
    withName(i == 0 ? "the model" : "the query", [&] { shapes[i].emplace(cleaned(i == 0 ? model : query)); });
  });
  return compare(*shapes[0], *shapes[1]);
}

std::string describe(const Match& match) {
  if (match.identical_files) return "copy: the two files are identical, byte for byte";
  if (match.verdict == Verdict::kInconclusive) return "inconclusive: " + match.reason;
  if (match.verdict == Verdict::kDifferent) return "different: no substantial, distinctive part of them is the same surface";
  return fmt::format("{}: {} of the query is {} of the model{}", toString(match.verdict), percent(match.query_coverage),
                     percent(match.model_coverage), changesOf(match));
}

std::vector<float> distancesToModel(const Geometry& model, const Geometry& query, const Eigen::Affine3d& transform) {
  const Shape shape(cleaned(model));
  const Eigen::Affine3d inward = shape.frame().outward().inverse() * transform;
  std::vector<float> distances(query.points.size());
  parallelChunks(distances.size(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      const std::optional<Contact> contact = shape.touch((inward * query.points[i]).cast<float>(), 1e8F);
      distances[i] = contact ? contact->distance * static_cast<float>(shape.frame().radius) : NAN;
    }
  });
  return distances;
}

}  // namespace pcl_copydetect
