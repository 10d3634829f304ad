#include "common/command_line.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <pcl_copydetect/error.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <ranges>

#include "common/output.h"

namespace pcl_copydetect::tools {
namespace {

namespace po = boost::program_options;

struct HelpShown {};

std::atomic<bool> complained{false};  // the process has one exit status

std::string shownPath(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) return "FOLDER";
  const std::string name = path.filename().string();
  return name.starts_with('-') && path != "-" ? "./" + name : name;
}

/// A tag is no path, unless its value is an absolute one.
std::string shownTag(const std::string& tag) {
  const std::size_t value = tag.find('=') + 1;
  return tag[value] == '/' ? tag.substr(0, value) + shownPath(tag.substr(value)) : tag;
}

}  // namespace

CommandLine::CommandLine(std::string usage, std::string summary, std::string example)
    : usage_(std::move(usage)), summary_(std::move(summary)), example_(std::move(example)) {}

void CommandLine::flag(const char* name, bool& value, const char* help) {
  options_.add_options()(name, po::bool_switch(&value), help);
}

Arguments CommandLine::parse(const Arguments& arguments, std::size_t fewest, std::size_t most) {
  options_.add_options()("help,h", "show this text");
  const int style = (po::command_line_style::unix_style ^ po::command_line_style::allow_guessing) |
                    po::command_line_style::allow_long_disguise;
  const po::parsed_options parsed = po::command_line_parser(arguments).options(options_).style(style).run();
  po::store(parsed, values_);
  if (given("help")) {
    std::cout << "Usage: " << usage_ << "\n\n"
              << summary_ << "\n\n"
              << options_ << "\nExample:\n  " << example_ << "\n";
    throw HelpShown();
  }
  po::notify(values_);
  given_ = parsed.options;
  Arguments rest = po::collect_unrecognized(parsed.options, po::include_positional);
  require(rest.size() >= fewest && rest.size() <= most, "usage: " + usage_);
  return rest;
}

Arguments CommandLine::withoutFolders(const Arguments& left_out) const {
  // The usage starts with the tool and its command.
  auto words = usage_ | std::views::split(' ') | std::views::take(2) | std::ranges::to<Arguments>();
  for (const po::option& option : given_) {
    if (std::ranges::contains(left_out, option.string_key)) continue;
    const bool named = !option.string_key.empty();
    if (named) words.push_back("--" + option.string_key);
    const std::string placeholder = named ? options_.find(option.string_key, false).format_parameter() : "PATH";
    const bool may_be_folder = placeholder.contains("PATH") || placeholder.contains("FOLDER");
    for (const std::string& value : option.value) {
      words.push_back(placeholder.contains('=')              ? shownTag(value)
                      : may_be_folder || value.contains('/') ? shownPath(value)
                                                             : value);
    }
  }
  return words;
}

void require(bool condition, const std::string& message) {
  if (!condition) throw UsageError(message);
}

void complain(const std::string& message) {
  complained = true;
  tell("error: " + message);
}

int runMain(int argc, char** argv, const std::function<int(const Arguments&)>& command) {
  // Buffers of a few megabytes come and go for every file; handing each back to the kernel costs a tenth of a run.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);  // no threads yet
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  // A file that outgrows its limit is then an error like a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  // A standard stream that is closed would otherwise be given to the next file, which the messages would then go into.
  for (int stream = 0; stream < 3; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  const auto wrong_usage = [](const std::exception& error) {
    tell(fmt::format("error: {} (--help explains)", error.what()));
    return kWrongUsage;
  };
  int status = kDone;
  try {
    status = command(Arguments(argv + 1, argv + argc));
  } catch (const HelpShown&) {
    return kDone;
  } catch (const Cancelled&) {
    return kBadInput;
  } catch (const UsageError& error) {
    return wrong_usage(error);
  } catch (const po::error& error) {
    return wrong_usage(error);
  } catch (const std::exception& error) {
    complain(error.what());
  }
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) complain("the results could not be written");
  return complained && status != kCopyFound ? kBadInput : status;
}

}  // namespace pcl_copydetect::tools
