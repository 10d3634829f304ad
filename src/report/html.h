#pragma once

#include <fmt/format.h>

#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pcl_copydetect::reports {

/// Markup. Text becomes part of it only through `html`, which escapes it.
struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

std::string inMarkup(std::string_view text);
inline const std::string& inMarkup(const Html& part) {
  return part.markup;
}
/// The parts, one after another.
inline std::string inMarkup(std::span<const Html> parts) {
  return parts | std::views::transform(&Html::markup) | std::views::join | std::ranges::to<std::string>();
}
template <typename Number>
  requires std::is_arithmetic_v<Number>
Number inMarkup(Number number) {
  return number;
}

/// Fills a pattern of markup as fmt::format does. Strings are escaped, so that they stay text.
template <typename... Values>
Html html(std::string_view pattern, const Values&... values) {
  return {fmt::format(fmt::runtime(pattern), inMarkup(values)...)};
}

/// A term and what is said of it, for a definition list.
template <typename Value>
Html row(std::string_view term, const Value& value) {
  return html("<dt>{}</dt><dd>{}</dd>", term, value);
}

std::string base64(std::string_view bytes);

}  // namespace pcl_copydetect::reports
