#include "report/wording.h"

#include <fmt/ranges.h>

#include <ranges>

#include "judge/parameters.h"

namespace pcl_copydetect::reports {
namespace {

constexpr std::string_view kLimitsOfMatch =
    "Only shapes were compared, not colours or textures. That does not show who made either file, which came first, "
    "whether one was made from the other or both from a third, or whether a licence allowed it.";
constexpr std::string_view kLimitsOfNoMatch =
    "Only shapes were compared. A model that was redrawn by eye or reworked all over is a different surface, so this "
    "does not rule out that one was made after another.";
constexpr std::string_view kLimitsOfScan =
    "A scan shows only the side that faced the sensor. Nothing is known of the rest, or of who made the object.";
/// The calibration in docs/figures.md.
constexpr std::string_view kWorthOfChance =
    "Tests confirm such estimates only down to about 1 pair in 1,000, so that is the figure to rely on. It holds for "
    "each pair, and a search tries many. Look-alikes agree more often, as do models that are built on one stock part, "
    "template or standard drawing.";

std::string howOften(double chance) {
  if (chance > 0.5) return "often";
  if (chance < 1e-6) return "in fewer than 1 pair in a million";
  return chance < 1e-3 ? "in fewer than 1 pair in 1,000" : fmt::format("in about 1 pair in {:.0f}", 1 / chance);
}

std::string onCoincidence(const Match& match) {
  if (match.identical_files)
    return "No. Two files that were made apart do not agree in every byte, unless a program generated both.";
  const std::string estimate =
      fmt::format("By the program's estimate, unrelated models agree this well {}.", howOften(match.chance));
  // dedup joins plain solids that have the very same surface, which is no evidence of copying.
  return match.flagged() && match.chance < kJudge.flag_below
             ? fmt::format("That is very unlikely. {} {}", estimate, kWorthOfChance)
             : fmt::format("Yes. {} That is too often to be taken as evidence.", estimate);
}

/// The gist, and then the reasons.
std::array<std::string, 2> onTriangles(const Match& match, const Meshing& meshing) {
  if (!meshing.both_meshes) return {"Only the shape is shared.", "A point cloud has no triangles to compare."};
  if (match.deformed) {
    if (!meshing.same_connectivity)
      return {"The finding rests on the shape.",
              "Taken whole, the two are not the same mesh. Single triangles cannot be compared across a deformation."};
    return {"The same mesh, deformed.",
            "The triangles are joined in the same way all over. So are those of all figures that are built on one "
            "template, so the finding does not rest on that."};
  }
  constexpr std::string_view kWhyItMatters =
      "A surface can be cut into triangles in countless ways, so two people who model it apart do not arrive at the "
      "same ones, unless it is very plain or one program has meshed the same CAD design for both.";
  const float share = meshing.same_triangles.value_or(0);
  const std::string measured = fmt::format(
      "At {:.0f}% of the places checked on the shared surface, both files have the same triangle, corner for corner.",
      100 * share);
  if (share >= 0.8F) return {"The very triangles are shared.", fmt::format("{} {}", measured, kWhyItMatters)};
  if (meshing.same_connectivity) {
    return {"The same triangles, with corners moved.",
            fmt::format("The triangles are joined in the same way all over. {}", kWhyItMatters)};
  }
  if (share >= 0.1F) return {"Some of the very triangles are shared.", measured + " Elsewhere only the shape agrees."};
  return {"Only the shape is shown to be shared.",
          measured + " Remeshing a model, rescanning it or disturbing all its corners has that effect."};
}

Html headlineOf(const Match& match, const Html& a, const Html& b) {
  if (match.identical_files) return html("{} and {} are identical files", a, b);
  if (match.verdict == Verdict::kDifferent) return html("{} and {} have different shapes", a, b);
  if (match.verdict == Verdict::kInconclusive)
    return html("Shape alone cannot tell whether {} and {} are related", a, b);
  if (match.verdict == Verdict::kCopy) return html("{} and {} have the same shape", a, b);
  switch (match.relation.value_or(Relation::kOverlap)) {
    case Relation::kSame:
      return html("{} and {} have the same shape, {}", a, b,
                  match.deformed   ? "apart from a deformation"
                  : match.modified ? "except in places"
                                   : "apart from how its pieces are laid out");
    case Relation::kContains:
      return html("The shape of {} is also in {}", a, b);
    case Relation::kPiece:
      return html("The shape of {} is also a part of {}", b, a);
    case Relation::kOverlap:
      break;
  }
  return html("{} and {} have a distinctive part in common", a, b);
}

std::string listed(const std::vector<std::string>& words) {
  if (words.size() < 2) return words.empty() ? "" : words[0];
  return fmt::format("{} and {}", fmt::join(words.begin(), words.end() - 1, ", "), words.back());
}

Html summaryOf(const Match& match, const Html& a, const Html& b) {
  if (match.identical_files) return html("They are the same, byte for byte.");
  if (match.verdict == Verdict::kDifferent) return html("They share no more than unrelated models can.");
  if (match.verdict == Verdict::kInconclusive) return html("The reason: {}.", match.reason);
  return html("{} of the surface of {} and {} of that of {} coincide{}{}.", percent(match.model_coverage), a,
              percent(match.query_coverage), b,
              match.regions.size() > 1 ? fmt::format(", in {} regions", match.regions.size()) : "",
              match.deformed ? ", once the deformation is allowed for" : "");
}

Html measuresOf(const Match& match) {
  Html rows = row("The program's verdict", toString(match.verdict));
  if (match.verdict == Verdict::kDifferent || match.identical_files) return rows;
  rows += row("Gap where they coincide",
              fmt::format("typically up to {:.2g}% of the smaller shape's radius, and at most {:.2f}%",
                          100 * std::max(match.residual, 1e-5), 100 * match.tolerance));
  rows += row("Size of B against A", fmt::format("{:.3g} : 1{}", match.scale, match.mirrored ? ", mirrored" : ""));
  if (!match.stretch.isOnes())
    rows += row("Stretch along the axes", fmt::format("{:.3g}", fmt::join(match.stretch, " × ")));
  const auto in_object = [](const std::string& part) {
    return part.empty() ? "" : fmt::format(", in its object \"{}\"", withoutFolders(part));
  };
  for (const auto& [i, region] : std::views::enumerate(match.regions)) {
    rows += row(fmt::format("Region {}", i + 1),
                fmt::format("{} of A{}; {} of B{}", percent(region.model_coverage), in_object(region.model_part),
                            percent(region.query_coverage), in_object(region.query_part)));
  }
  return rows += transformOf("Transform from B to A", match.transform);
}

/// A name as a command takes it.
std::string argumentFor(const Exhibit& file) {
  return file.named_by_id ? "FILE_A" : file.name.starts_with('-') ? "./" + file.name : file.name;
}

Wording wordingOf(const Match& match, const Illustration& shown, bool in_full) {
  constexpr std::array<std::string_view, 4> kBadges{"different", "inconclusive", "partly shared", "same shape"};
  Wording words{.badge = kBadges.at(std::to_underlying(match.verdict)),
                .tone = toString(match.verdict),
                .headline = headlineOf(match, nameOf(shown.model), nameOf(shown.query)),
                .summary = in_full
                               ? summaryOf(match, html("{} (A)", shown.model.name), html("{} (B)", shown.query.name))
                               : summaryOf(match, html("A"), html("B")),
                .measures = measuresOf(match),
                .files = html("{}{}", rowsOf("File A", shown.model), rowsOf("File B", shown.query)),
                .limits = match.verdict == Verdict::kDifferent ? kLimitsOfNoMatch : kLimitsOfMatch};
  const std::string changes = listed(changesIn(match));
  if (match.flagged() && !match.identical_files) {
    if (shown.meshing) {
      const auto [gist, reasons] = onTriangles(match, *shown.meshing);
      words.answers += row("Same triangles, or only the shape?", html("<strong>{}</strong> {}", gist, reasons));
      if (!in_full) words.summary += html(" {}", gist);
    }
    words.answers +=
        row("How do they differ?", html("B is as if A had been {}. That describes the difference, and not which was "
                                        "made from which.",
                                        changes));
    if (!in_full) words.summary += html(" B is as if A had been {}.", changes);
  }
  words.answers += row("Could it be a coincidence?", onCoincidence(match));
  std::vector<std::string> command{"pcl_copydetect", "compare", argumentFor(shown.model), argumentFor(shown.query)};
  if (command[2] == command[3]) command = {command[0], command[1], "A/" + shown.model.name, "B/" + shown.query.name};
  if (in_full) words.files += row("To check it", html("With files of these hashes, run {}", commandOf(command)));
  return words;
}

Wording wordingOf(const Candidate& candidate, const Illustration& shown) {
  Wording words{.badge = candidate.verified ? "verified" : "unconfirmed",
                .tone = candidate.verified ? "verified" : "",
                .headline = html("{} {} {}", nameOf(shown.query),
                                 candidate.verified ? "shows" : "is not confirmed to show", nameOf(shown.model)),
                .files = html("{}{}", rowsOf("Model", shown.model), rowsOf("Scan", shown.query)),
                .limits = kLimitsOfScan};
  if (candidate.pose) words.summary = html("{} of the scan lies on the model. ", percent(candidate.pose->explained));
  if (!candidate.verified) words.summary += html("The model is only among the nearest in the catalogue. ");
  if (!candidate.indistinguishable.empty()) {
    const auto names =
        candidate.indistinguishable | std::views::transform(unlessAbsolute) | std::ranges::to<std::vector>();
    words.summary += html("This view cannot tell it from {}.", fmt::format("{}", fmt::join(names, " or ")));
  }
  if (!candidate.pose) return words;
  const ScanPose& pose = *candidate.pose;
  if (candidate.verified) {
    words.answers +=
        row("Could it be a look-alike?",
            fmt::format("That is unlikely. By the program's estimate, which is no measured rate, a look-alike "
                        "agrees this well {}.",
                        howOften(std::max(pose.chance, 1e-4))));
  }
  for (const ScanDifference& difference : pose.differences | std::views::take(3)) {
    words.answers += row("Where do they differ?",
                         fmt::format("At ({:.3g}) on the model, the scan {}.", fmt::join(difference.centre, ", "),
                                     difference.kind == ScanDifference::kExtra ? "has surface that the model lacks"
                                                                               : "lacks surface that the model has"));
  }
  words.measures += row("Model's near side not in the scan", percent(pose.missing));
  words.measures += row("Typical gap", fmt::format("{:.2f}% of the object's radius", 100 * pose.residual));
  words.measures += row("Fit", fmt::format("{:.2f} of 1", pose.fit));
  words.measures += transformOf("Transform from scan to model", pose.transform);
  return words;
}

}  // namespace

Wording wordingOf(const ReportItem& item, const Illustration& illustration, bool in_full) {
  if (const auto* match = std::get_if<Match>(&item.finding)) return wordingOf(*match, illustration, in_full);
  if (const auto* candidate = std::get_if<Candidate>(&item.finding)) return wordingOf(*candidate, illustration);
  return {.badge = "no match",
          .tone = "",
          .headline = html("Nothing was found for {}", nameOf(illustration.query)),
          .summary = html("No model that was searched matches it."),
          .files = rowsOf("File", illustration.query),
          .limits = kLimitsOfNoMatch};
}

Html caveatsOfMatches() {
  return html("{}{}",
              row("Could they be coincidences?", html("Where a shape is said to be shared, and is no plain solid, the "
                                                      "program estimates that unrelated models agree as well {}. {}",
                                                      howOften(0), kWorthOfChance)),
              row("What is not shown?", kLimitsOfMatch));
}

}  // namespace pcl_copydetect::reports
