#pragma once

#include <fast_float/fast_float.h>

#include <Eigen/Core>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pcl_copydetect {

/// Text as UTF-8 without a byte-order mark. UTF-16, as Windows saves it, is converted into `storage`.
std::string_view asUtf8(std::string_view bytes, std::string& storage);

/// A short, printable form of a piece of a file, for messages.
std::string excerpt(std::string_view text);

constexpr bool isLineEnd(char c) {
  return c == '\n' || c == '\r';
}

constexpr bool isBlank(char c) {
  return c == ' ' || c == '\t';
}

/// Whether all of `text` is one number.
inline bool parseNumber(std::string_view text, double& value, char decimal_point = '.') {
  if (!text.empty() && text.front() == '+') text.remove_prefix(1);
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars_advanced(
      text.data(), end, value, fast_float::parse_options(fast_float::chars_format::general, decimal_point));
  return result.ec == std::errc() && result.ptr == end;
}

/// The finite numbers that blanks or commas separate; none if there is anything else.
std::vector<double> numbersIn(std::string_view text);

/// Walks through words and numbers. Its errors name the line.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : TextCursor(text, text) {}
  /// Reads only `piece`, and counts lines from the start of the `text` that it lies in.
  TextCursor(std::string_view text, std::string_view piece)
      : text_(text), at_(piece.data()), end_(at_ + piece.size()) {}

  bool atEnd() const { return at_ == end_; }
  std::string_view rest() const { return {at_, static_cast<std::size_t>(end_ - at_)}; }
  void advance(std::size_t bytes) { at_ += bytes; }

  /// Whether only blanks or a # comment are left on this line. A backslash continues the line.
  bool atLineEnd() {
    while (true) {
      while (at_ != end_ && isBlank(*at_)) ++at_;
      if (at_ == end_ || !continues(at_)) break;
      skipLine();
    }
    return at_ == end_ || isLineEnd(*at_) || *at_ == '#';
  }

  /// Moves past the next LF, CR LF or CR.
  void skipLine() {
    while (at_ != end_ && !isLineEnd(*at_)) ++at_;
    if (at_ == end_) return;
    const char ending = *at_++;
    if (ending == '\r' && at_ != end_ && *at_ == '\n') ++at_;
  }

  /// Moves to the next word, across empty lines and comments. False at the end of the text.
  bool seekWord() {
    while (atLineEnd() && !atEnd()) skipLine();
    return !atEnd();
  }

  /// The next word of this line, or nothing.
  std::string_view word() {
    if (atLineEnd()) return {};
    const char* first = at_;
    skipToBlank();
    return {first, static_cast<std::size_t>(at_ - first)};
  }

  /// The rest of this line, without blanks around it.
  std::string_view phrase() {
    atLineEnd();
    const char* first = at_;
    while (at_ != end_ && !isLineEnd(*at_)) ++at_;
    const char* last = at_;
    while (last != first && isBlank(last[-1])) --last;
    return {first, static_cast<std::size_t>(last - first)};
  }

  void skipToBlank() {
    while (!atBlank(at_)) ++at_;
  }

  double number() {
    double value = 0;
    if (!atLineEnd() && *at_ == '+') ++at_;
    const auto result = fast_float::from_chars(at_, end_, value);
    if (result.ec != std::errc() || !(atBlank(result.ptr) || *result.ptr == '#')) failExpecting("a number");
    at_ = result.ptr;
    return value;
  }

  Eigen::Vector3d point() { return Eigen::Vector3d{number(), number(), number()}; }

  /// An integer, which a slash may end, as in OBJ.
  std::int64_t integer() {
    std::int64_t value = 0;
    if (!atLineEnd() && *at_ == '+') ++at_;
    const auto result = std::from_chars(at_, end_, value);
    if (result.ec != std::errc() || !(atBlank(result.ptr) || *result.ptr == '/' || *result.ptr == '#')) {
      failExpecting("a whole number");
    }
    at_ = result.ptr;
    return value;
  }

  std::uint64_t count() {
    const std::int64_t value = integer();
    if (value < 0) fail("a count or index is negative");
    return static_cast<std::uint64_t>(value);
  }

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  bool continues(const char* at) const { return *at == '\\' && end_ - at >= 2 && isLineEnd(at[1]); }
  bool atBlank(const char* at) const { return at == end_ || isBlank(*at) || isLineEnd(*at) || continues(at); }
  [[noreturn]] void failExpecting(std::string_view what);

  std::string_view text_;
  const char* at_;
  const char* end_;
};

}  // namespace pcl_copydetect
