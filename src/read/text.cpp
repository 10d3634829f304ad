#include "read/text.h"

#include <fmt/format.h>
#include <pcl_copydetect/error.h>

#include <boost/locale/encoding_utf.hpp>

namespace pcl_copydetect {

std::string_view asUtf8(std::string_view bytes, std::string& storage) {
  if (bytes.substr(0, 3) == "\xEF\xBB\xBF") return bytes.substr(3);
  const bool little = bytes.substr(0, 2) == "\xFF\xFE";
  if (!little && bytes.substr(0, 2) != "\xFE\xFF") return bytes;
  std::u16string units(bytes.size() / 2 - 1, u'\0');
  for (std::size_t i = 0; i < units.size(); ++i) {
    const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[2 * i + (second ? 3 : 2)]); };
    units[i] = static_cast<char16_t>(256 * byte(little) + byte(!little));
  }
  storage = boost::locale::conv::utf_to_utf<char>(units);
  return storage;
}

std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 40));
  for (char& c : shown) {
    if (c < ' ' || c > '~') c = '?';
  }
  return '"' + shown + '"';
}

void TextCursor::fail(std::string_view cause) const {
  TextCursor counter(text_);
  std::size_t line = 0;
  do {
    counter.skipLine();
    ++line;
  } while (counter.at_ <= at_ && !counter.atEnd());
  throw Error(fmt::format("line {}: {}", line, cause));
}

void TextCursor::failExpecting(std::string_view what) {
  if (!atLineEnd()) fail(fmt::format("expected {} but found {}", what, excerpt(TextCursor(rest()).word())));
  if (!TextCursor(text_.substr(at_ - text_.data())).seekWord())
    fail(fmt::format("the file is truncated: {} is missing", what));
  fail(fmt::format("{} is missing", what));
}

std::vector<double> numbersIn(std::string_view text) {
  constexpr std::string_view kSeparators = " \t,";
  std::vector<double> numbers;
  for (std::size_t start = 0, end = 0; (start = text.find_first_not_of(kSeparators, end)) != std::string_view::npos;) {
    end = std::min(text.size(), text.find_first_of(kSeparators, start));
    if (!parseNumber(text.substr(start, end - start), numbers.emplace_back()) || !std::isfinite(numbers.back()))
      return {};
  }
  return numbers;
}

}  // namespace pcl_copydetect
