#pragma once

#include <boost/program_options.hpp>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace pcl_copydetect::tools {

using Arguments = std::vector<std::string>;

enum ExitStatus : int { kDone = 0, kBadInput = 1, kWrongUsage = 2, kCopyFound = 3, kNotPassed = kCopyFound };

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One command's options, and its help.
class CommandLine {
 public:
  static constexpr std::size_t kMany = SIZE_MAX;

  CommandLine(std::string usage, std::string summary, std::string example);

  /// The variable's value is the default.
  template <typename Value>
  void option(const char* name, const char* placeholder, Value& value, const char* help) {
    options_.add_options()(name, boost::program_options::value(&value)->value_name(placeholder), help);
  }
  void flag(const char* name, bool& value, const char* help);

  /// Sets the variables, and returns the arguments that are no options.
  Arguments parse(const Arguments& arguments, std::size_t fewest, std::size_t most);
  bool given(const char* name) const { return values_.count(name) > 0; }

  /// The words of the parsed command as they may be shown to others: a file by its name alone, a folder as FOLDER, and
  /// without the options `left_out`.
  Arguments withoutFolders(const Arguments& left_out) const;

 private:
  std::string usage_, summary_, example_;
  boost::program_options::options_description options_{"Options", 110};
  boost::program_options::variables_map values_;
  std::vector<boost::program_options::option> given_;
};

/// Throws UsageError unless the condition holds.
void require(bool condition, const std::string& message);

/// Names an input that could not be used. The command goes on, and ends with kBadInput.
void complain(const std::string& message);

/// The body of main: runs the command, and turns what it throws into a message and an exit status.
int runMain(int argc, char** argv, const std::function<int(const Arguments&)>& command);

}  // namespace pcl_copydetect::tools
