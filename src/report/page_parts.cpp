#include "report/page_parts.h"

#include <boost/algorithm/string/replace.hpp>
#include <format>
#include <ranges>

#include "report/viewer.h"

namespace pcl_copydetect::reports {
namespace {

const std::string_view kStyle =
#include "page.css.inc"
    ;

constexpr std::string_view kPage = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:{4}">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<header><h1>{0}</h1><dl>{2}</dl></header>
<main>
{3}</main>
{5}</body>
</html>
)";

std::string quotedForShell(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("_-+=.,:/@%").contains(static_cast<char>(letter));
  };
  return !word.empty() && std::ranges::all_of(word, is_plain)
             ? word
             : "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

std::string withCommas(std::size_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", withCommas(number / 1000), number % 1000);
}

Html factsOf(const ReportOptions& options) {
  Html rows = row("Made", std::format("{:%F %R} UTC, by pcl_copydetect " PCL_COPYDETECT_VERSION,
                                      std::chrono::floor<std::chrono::minutes>(options.date)));
  if (!options.note.empty()) {
    Html lines;
    for (const auto line : std::views::split(options.note, '\n')) lines += html("{}<br>", std::string_view(line));
    rows += row("Case note", lines);
  }
  if (!options.command.empty()) rows += row("Command", commandOf(options.command));
  for (const auto& [key, value] : options.except)
    rows += row("Not searched", fmt::format("Models whose {} is {}", key, unlessAbsolute(value)));
  if (!options.not_judged.empty()) {
    Html names;
    for (const std::string& name : options.not_judged) {
      if (!name.empty()) names += html("<br><bdi>{}</bdi>", withoutFolders(name));
    }
    rows += row("Not judged", html(R"(<strong class="warning">Some input could not be read or judged, and this report )"
                                   "says nothing of it.</strong>{}",
                                   names));
  }
  if (options.embed_meshes) {
    rows += row("Confidential", html(R"(<strong class="warning">This page holds usable copies of the 3D shapes. )"
                                     "Send it only to someone who may have them.</strong>"));
  }
  return rows;
}

}  // namespace

std::string withoutFolders(std::string_view path) {
  return std::string(path.substr(path.find_last_of("/\\") + 1));
}

std::string unlessAbsolute(std::string_view text) {
  return text.starts_with('/') ? withoutFolders(text) : std::string(text);
}

Exhibit::Exhibit(const ReportShape& shape)
    : name(shape.named_by_id ? unlessAbsolute(shape.name) : withoutFolders(shape.name)),
      named_by_id(shape.named_by_id),
      tags(shape.tags) {}

void Exhibit::describe(const Geometry& geometry) {
  sha256 = geometry.sha256;
  content = geometry.isMesh() ? withCommas(geometry.triangles.size()) + " triangles"
                              : withCommas(geometry.points.size()) + " points";
}

Html nameOf(const Exhibit& exhibit) {
  Html name = html(R"(<bdi class="name">{}</bdi>)", exhibit.name);
  if (exhibit.has_namesake) name += html(" <code>({})</code>", exhibit.sha256.substr(0, 8));
  return name;
}

Html rowsOf(std::string_view role, const Exhibit& exhibit) {
  Html facts = html(R"(<bdi class="name">{}</bdi>)", exhibit.name);
  if (!exhibit.content.empty()) facts += html(", {}", exhibit.content);
  for (const auto& [key, value] : exhibit.tags)
    facts += html(R"( <bdi class="tag">{}: {}</bdi>)", key, unlessAbsolute(value));
  facts += html("<br><code>SHA-256 {}</code>", exhibit.sha256.empty() ? "not known" : exhibit.sha256);
  return row(role, facts);
}

Html commandOf(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + quotedForShell(unlessAbsolute(word));
  return html("<code>{}</code>", line);
}

Html transformOf(std::string_view heading, const Eigen::Affine3d& transform) {
  Html numbers;
  for (const double number : transform.affine().reshaped<Eigen::RowMajor>())
    numbers += html("<span>{:.9g}</span>", number);
  return row(heading, html(R"(<code class="matrix">{}</code>)", numbers));
}

std::string percent(double share) {
  const double rounded = std::round(100 * share);
  const bool near_an_end = (rounded == 0 || rounded == 100) && std::abs(100 * share - rounded) >= 0.05;
  return fmt::format("{:.{}f}%", 100 * share, near_an_end ? 1 : 0);
}

std::string pageOf(const std::string& title, const Html& body, const ReportOptions& options) {
  return html(kPage, title, Html{std::string(kStyle)}, factsOf(options), body,
              options.embed_meshes ? "; script-src 'unsafe-inline'" : "",
              options.embed_meshes ? viewerScripts() : Html())
      .markup;
}

}  // namespace pcl_copydetect::reports
