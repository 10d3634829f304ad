#pragma once

#include <string>
#include <string_view>

// Names as they can safely be shown. In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

enum class Escape {
  kInvalidUtf8,
  /// Also what a terminal or a spreadsheet would act on, and what turns the direction of writing.
  kControlsToo,
};

/// The text with such bytes written as `\xE9`. Different texts stay different.
std::string escaped(std::string_view text, Escape what);

/// The reverse.
std::string unescaped(std::string_view text);

}  // namespace pcl_copydetect
