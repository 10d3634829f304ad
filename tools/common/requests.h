#pragma once

#include <pcl_copydetect/cluster.h>
#include <pcl_copydetect/files.h>
#include <pcl_copydetect/json.h>

#include "common/command_line.h"

namespace pcl_copydetect::tools {

/// The option --format.
class FormatOption {
 public:
  explicit FormatOption(CommandLine& line);
  /// Throws UsageError if that format is not read.
  FindOptions chosen(DepthImages depth_images = DepthImages::kPassOver) const;
  FoundFile of(const std::string& path) const { return {.path = path, .format = chosen().format}; }

 private:
  std::string format_;
};

/// KEY=VALUE, of which the value may be empty.
std::pair<std::string, std::string> tagOf(const std::string& text, const std::string& option);

/// Says that an input could not be used: on standard error and, with `json`, in a line that has `names` and `error`.
void refuse(bool json, const std::string& message, Json names = Json::object());

/// The same for inputs that only the message names.
Complaint refusal(bool json);

/// The queries of search and identify: the paths of the command line or, for "-", each line of standard input.
class Requests {
 public:
  Requests(Arguments paths, FindOptions finding, bool json, Cluster& cluster = Cluster::alone());

  bool areStreamed() const { return paths_ == Arguments{"-"}; }

  /// Calls `answer` once for the command line, or for each line as soon as it has come. A request for which it neither
  /// replies nor refuses is refused with `unanswered`.
  void serve(const std::function<void(const std::vector<FoundFile>&)>& answer, const std::string& unanswered);

  /// Notes that a query was judged.
  void judged() { answered_ = true; }
  /// Writes a line of JSON for the current request.
  void reply(Json line);
  void refuse(const std::string& query, const std::string& message);

 private:
  void serveOne(const Arguments& paths, const std::function<void(const std::vector<FoundFile>&)>& answer,
                const std::string& unanswered);

  Arguments paths_;
  FindOptions finding_;
  bool json_, answered_ = false;
  Cluster& cluster_;
  std::vector<Json> replies_;
};

}  // namespace pcl_copydetect::tools
