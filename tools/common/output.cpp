#include "common/output.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pcl_copydetect/error.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <chrono>

#include <pcl_copydetect/names.h>

namespace pcl_copydetect::tools {
namespace {

/// A message that cannot be written must not end the job, and nor must a reader of messages that has gone.
void writeMessage(const std::string& text) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

/// Erases the progress line.
const char* freshLine() {
  return isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
}

}  // namespace

void print(std::string_view line) {
  if (isatty(STDOUT_FILENO) != 0) writeMessage(freshLine());
  const std::string whole = std::string(line) + '\n';
  const bool written = std::fwrite(whole.data(), 1, whole.size(), stdout) == whole.size() && std::fflush(stdout) == 0;
  if (!written && errno == EPIPE) throw Cancelled();  // as after `| head`; runMain reports any other failure
}

void show(std::string_view line) {
  print(escaped(line, Escape::kControlsToo));
}

void tell(std::string_view message) {
  writeMessage(freshLine() + escaped(message, Escape::kControlsToo) + '\n');
}

void printCsv(const std::vector<std::string>& cells) {
  std::vector<std::string> quoted;
  for (const std::string& text : cells) {
    std::string cell = escaped(text, Escape::kControlsToo);
    if (double number = 0; cell.find_first_of("=+-@") == 0 && !boost::conversion::try_lexical_convert(cell, number))
      cell.insert(0, "'");
    const bool plain = cell.find_first_of("\",;") == std::string::npos;
    quoted.push_back(plain ? cell : '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"');
  }
  print(fmt::format("{}", fmt::join(quoted, ",")));
}

std::string inWords(const std::map<std::string, std::string>& tags) {
  std::vector<std::string> each;
  for (const auto& [key, value] : tags) each.push_back(fmt::format("{}={}", key, value));
  return fmt::format("{}", fmt::join(each, "; "));
}

Progress showProgress(std::string doing) {
  using Clock = std::chrono::steady_clock;
  const bool terminal = isatty(STDERR_FILENO) != 0;
  return [doing = std::move(doing), terminal, last = Clock::now()](std::size_t done, std::size_t total) mutable {
    if (done == total) {
      writeMessage(freshLine());
    } else if (Clock::now() - last > std::chrono::milliseconds(terminal ? 100 : 5000)) {
      last = Clock::now();
      writeMessage(fmt::format("{}{}: {} of {}{}", freshLine(), doing, done, total, terminal ? "" : "\n"));
    }
    return true;
  };
}

}  // namespace pcl_copydetect::tools
