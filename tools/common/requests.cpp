#include "common/requests.h"

#include <pcl_copydetect/error.h>

#include <algorithm>
#include <iostream>

#include "common/output.h"

namespace pcl_copydetect::tools {

FormatOption::FormatOption(CommandLine& line) {
  line.option("format", "EXT", format_, "read files whose extension names no format as this one, such as stl");
}

FindOptions FormatOption::chosen(DepthImages depth_images) const {
  require(
      format_.empty() || isGeometryFile("file." + format_) || extensionOf("file." + format_) == "png",
      "--format must be stl, ply, obj, off, pcd, xyz, csv, 3mf, gltf, glb, dae, fbx, step or png; archives need none");
  return {depth_images, format_};
}

std::pair<std::string, std::string> tagOf(const std::string& text, const std::string& option) {
  const std::size_t sign = text.find('=');
  require(sign != 0 && sign != std::string::npos, option + " takes KEY=VALUE");
  return {text.substr(0, sign), text.substr(sign + 1)};
}

void refuse(bool json, const std::string& message, Json names) {
  complain(message);
  names["error"] = message;
  if (json) print(toLine(std::move(names)));
}

Complaint refusal(bool json) {
  return [json](const std::string& message) { refuse(json, message); };
}

Requests::Requests(Arguments paths, FindOptions finding, bool json, Cluster& cluster)
    : paths_(std::move(paths)), finding_(std::move(finding)), json_(json), cluster_(cluster) {
  require(areStreamed() || !std::ranges::contains(paths_, "-"),
          "- stands for standard input, and takes no other query");
}

void Requests::serve(const std::function<void(const std::vector<FoundFile>&)>& answer, const std::string& unanswered) {
  if (!areStreamed()) return serveOne(paths_, answer, unanswered);
  while (true) {
    // Only the first rank has the input. The line end tells an empty line from the end.
    std::string line;
    if (cluster_.leads() && std::getline(std::cin, line)) line += '\n';
    line = cluster_.exchange(line).front();
    if (line.empty()) return;
    line.resize(line.size() - (line.ends_with("\r\n") ? 2 : 1));
    try {
      if (line.empty() || line.contains('\0')) throw Error("the line holds no path");
      serveOne({line}, answer, unanswered);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::runtime_error& error) {
      refuse(line, error.what());
    }
    // An archive or a frame gets several lines, and its sender must know when it has them all.
    for (std::size_t i = 0; i < replies_.size(); ++i) {
      replies_[i].update({{"input", line}, {"remaining", replies_.size() - 1 - i}});
      print(toLine(std::move(replies_[i])));
    }
    replies_.clear();
  }
}

void Requests::serveOne(const Arguments& paths, const std::function<void(const std::vector<FoundFile>&)>& answer,
                        const std::string& unanswered) {
  answered_ = false;
  const std::vector<FoundFile> files = listInputs(paths, finding_);
  if (!files.empty()) answer(files);
  const std::string cause = files.empty() ? "no 3D files were found" : unanswered;
  if (!answered_) refuse(paths[0], paths.size() == 1 ? paths[0] + ": " + cause : cause);
}

void Requests::reply(Json line) {
  areStreamed() ? replies_.push_back(std::move(line)) : print(toLine(std::move(line)));
}

void Requests::refuse(const std::string& query, const std::string& message) {
  answered_ = true;
  if (!cluster_.leads()) return;
  complain(message);
  if (json_) reply({{"query", query}, {"error", message}});
}

}  // namespace pcl_copydetect::tools
