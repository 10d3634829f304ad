#include <pcl_copydetect/names.h>

#include <fmt/format.h>

#include <boost/locale/utf.hpp>
#include <charconv>

namespace pcl_copydetect {
namespace {

bool startsWithEscape(std::string_view text) {
  return text.size() >= 4 && text.substr(0, 2) == "\\x" &&
         text.substr(2, 2).find_first_not_of("0123456789ABCDEF") == std::string_view::npos;
}

bool isControl(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::string escaped(std::string_view text, Escape what) {
  namespace utf = boost::locale::utf;
  std::string shown;
  while (!text.empty()) {
    const char* end = text.data();
    const utf::code_point letter = utf::utf_traits<char>::decode(end, text.data() + text.size());
    const bool valid = letter != utf::illegal && letter != utf::incomplete;
    const std::string_view bytes = text.substr(0, valid ? end - text.data() : 1);
    if (valid && !startsWithEscape(text) && !(what == Escape::kControlsToo && isControl(letter))) {
      shown += bytes;
    } else {
      for (const char byte : bytes) shown += fmt::format("\\x{:02X}", static_cast<unsigned char>(byte));
    }
    text.remove_prefix(bytes.size());
  }
  return shown;
}

std::string unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    auto byte = static_cast<unsigned char>(text[0]);
    const bool is_escape = startsWithEscape(text);
    if (is_escape) std::from_chars(text.data() + 2, text.data() + 4, byte, 16);
    plain += static_cast<char>(byte);
    text.remove_prefix(is_escape ? 4 : 1);
  }
  return plain;
}

}  // namespace pcl_copydetect
