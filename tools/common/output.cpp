#include "common/output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <chrono>

#include "read/text.h"

namespace pcl_copydetect::tools {
namespace {

std::string printable(std::string_view text) {
  std::string shown(text);
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return shown;
}

/// Erases the progress line.
const char* freshLine() {
  return isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
}

}  // namespace

void print(std::string_view line) {
  if (isatty(STDOUT_FILENO) != 0) fmt::print(stderr, "{}", freshLine());
  fmt::print("{}\n", line);
  static_cast<void>(std::fflush(stdout));  // runMain reports a failure
}

void show(std::string_view line) {
  print(printable(line));
}

void tell(std::string_view message) {
  fmt::print(stderr, "{}{}\n", freshLine(), printable(message));
}

void printCsv(const std::vector<std::string>& cells) {
  std::vector<std::string> quoted;
  for (std::string cell : cells) {
    if (double number = 0; cell.find_first_of("=+-@\t\r") == 0 && !parseNumber(cell, number)) cell.insert(0, "'");
    const bool plain = cell.find_first_of("\",;\r\n\t") == std::string::npos;
    quoted.push_back(plain ? cell : '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"');
  }
  print(fmt::format("{}", fmt::join(quoted, ",")));
}

Progress showProgress(std::string doing) {
  using Clock = std::chrono::steady_clock;
  const bool terminal = isatty(STDERR_FILENO) != 0;
  return [doing = std::move(doing), terminal, last = Clock::now()](std::size_t done, std::size_t total) mutable {
    if (done == total) {
      fmt::print(stderr, "{}", freshLine());
    } else if (Clock::now() - last > std::chrono::milliseconds(terminal ? 100 : 5000)) {
      last = Clock::now();
      fmt::print(stderr, "{}{}: {} of {}{}", freshLine(), doing, done, total, terminal ? "" : "\n");
    }
    return true;
  };
}

}  // namespace pcl_copydetect::tools
