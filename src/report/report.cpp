#include <pcl_copydetect/report.h>

#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "report/viewer.h"
#include "report/wording.h"

namespace pcl_copydetect {
namespace {

using namespace reports;

bool isFlagged(const ReportItem& item) {
  const auto* match = std::get_if<Match>(&item.finding);
  return match != nullptr && match->flagged();
}

bool opensHeading(const std::vector<ReportItem>& items, std::size_t i) {
  return i == 0 || items[i].heading != items[i - 1].heading;
}

/// Flagged matches and each scan's best model, unless there are so many that nobody would leaf through them.
std::vector<bool> whichInFull(const std::vector<ReportItem>& items) {
  constexpr std::ptrdiff_t kMostInFull = 30;
  std::vector<bool> in_full(items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    in_full[i] = items.size() == 1 || isFlagged(items[i]) ||
                 (std::holds_alternative<Candidate>(items[i].finding) && opensHeading(items, i));
  }
  return std::ranges::count(in_full, true) <= kMostInFull ? in_full : std::vector<bool>(items.size());
}

void markNamesakes(std::vector<std::optional<Illustration>>& illustrations) {
  std::map<std::string, std::set<std::string>> hashes;
  for (const auto& shown : illustrations) {
    for (const Exhibit* file : {&shown->model, &shown->query}) {
      if (!file->sha256.empty()) hashes[file->name].insert(file->sha256);
    }
  }
  for (auto& shown : illustrations) {
    for (Exhibit* file : {&shown->model, &shown->query})
      file->has_namesake = !file->sha256.empty() && hashes[file->name].size() > 1;
  }
}

std::string headingOf(const ReportItem& item) {
  if (item.heading == item.model.name) return Exhibit(item.model).name;
  // It may have words before the query's path.
  return withoutFolders(boost::replace_first_copy(item.heading, item.query.name, withoutFolders(item.query.name)));
}

Html badgeOf(const Wording& words) {
  return html(R"(<span class="badge {}">{}</span>)", words.tone, words.badge);
}

Html firstPicturesOf(const Illustration& shown) {
  return shown.pictures.empty()
             ? html(R"(<p class="warning">There are no pictures: a file could not be read again for this report.</p>)")
             : shown.pictures[0];
}

Html inFull(std::size_t number, const Html& place, const Wording& words, const Illustration& shown) {
  return html(R"(<article class="full" id="f{}">{}<h2>{} <span>{}</span></h2><p class="summary">{}</p>
{}<dl class="answers">{}{}</dl>
<section class="strip"><h3>The files</h3><dl>{}</dl></section>
{}{}</article>
)",
              number, place, badgeOf(words), words.headline, words.summary, firstPicturesOf(shown), words.answers,
              row("What is not shown?", words.limits), words.files, std::span(shown.pictures) | std::views::drop(1),
              words.measures.markup.empty()
                  ? Html()
                  : html(R"(<section class="strip"><h3>What was measured</h3><dl>{}</dl></section>)", words.measures));
}

Html inBrief(std::size_t number, const Wording& words, const Illustration& shown) {
  return html(R"(<article class="brief" id="f{0}">{1}<div><h4>{0}. {2} {3}</h4><p>{4}</p><dl>{5}</dl></div></article>)"
              "\n",
              number, firstPicturesOf(shown), badgeOf(words), words.headline, words.summary, words.files);
}

Html bodyOf(const std::vector<ReportItem>& items, const std::vector<std::optional<Illustration>>& illustrations,
            const std::vector<bool>& in_full) {
  if (items.empty()) return html("<h2>Nothing was found</h2>");
  const bool is_list = items.size() > 1;
  const auto count_in_full = std::ranges::count(in_full, true);
  Html contents, findings;
  for (std::size_t i = 0; i < items.size(); ++i) {
    const Wording words = wordingOf(items[i], *illustrations[i], in_full[i]);
    const std::string heading = headingOf(items[i]);
    if (in_full[i]) {
      contents += html(R"(<li value="{0}">{1} <a href="#f{0}">{2}</a></li>)", i + 1, badgeOf(words), words.headline);
      const Html place = html(R"(<p class="place">Finding {} of {}: <bdi>{}</bdi></p>)", i + 1, items.size(), heading);
      findings += inFull(i + 1, is_list ? place : Html(), words, *illustrations[i]);
    } else {
      if (opensHeading(items, i) || in_full[i - 1])
        findings += html(R"(<h3 class="group"><bdi>{}</bdi></h3>)", heading);
      findings += inBrief(i + 1, words, *illustrations[i]);
    }
  }
  if (count_in_full == 1) return findings;
  if (count_in_full > 1) {
    return html("<nav><h3>The main findings; this report has {} in all</h3><ol>{}</ol></nav>\n{}", items.size(),
                contents, findings);
  }
  const Html how_to_read =
      row("How to read it", html("Each of the {} findings has one view, in which shared surface is "
                                 "coloured. A report on fewer has more sides and close-ups.",
                                 items.size()));
  return html("<dl>{}{}</dl>\n{}", how_to_read, std::ranges::any_of(items, isFlagged) ? caveatsOfMatches() : Html(),
              findings);
}

}  // namespace

std::optional<Eigen::Affine3d> transformOf(const ReportItem& item) {
  if (const auto* match = std::get_if<Match>(&item.finding)) return match->transform;
  const auto* candidate = std::get_if<Candidate>(&item.finding);
  return candidate != nullptr && candidate->pose ? std::optional(candidate->pose->transform) : std::nullopt;
}

std::string reportPage(const std::string& title, const std::vector<ReportItem>& items, const ReportOptions& options) {
  constexpr std::size_t kAllEmbedded = 1'000'000;
  const std::size_t embedded =
      options.embed_meshes ? std::clamp<std::size_t>(kAllEmbedded / (2 * items.size() + 1), 600, kMostEmbedded) : 0;
  const std::vector<bool> in_full = whichInFull(items);
  std::vector<std::optional<Illustration>> illustrations(items.size());
  ProgressCounter counter(options.progress, items.size());
  parallelFor(items.size(), [&](std::size_t i) {
    illustrations[i] = illustrate(items[i], {.in_full = in_full[i], .embedded = embedded});
    counter.step();
  });
  markNamesakes(illustrations);
  return pageOf(title, bodyOf(items, illustrations, in_full), options);
}

}  // namespace pcl_copydetect
