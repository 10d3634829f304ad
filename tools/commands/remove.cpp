#include <fmt/format.h>
#include <pcl_copydetect/json.h>
#include <pcl_copydetect/shards.h>

#include "commands/commands.h"
#include "common/output.h"

namespace pcl_copydetect::tools {

int remove(const Arguments& arguments) {
  CommandLine line(
      "pcl_copydetect remove CATALOGUE MODEL... [options]",
      "Takes models out of a catalogue, by name as `list` shows it, by path, or by folder. Their files are\n"
      "not touched, and need not exist.",
      "pcl_copydetect remove protected.db models/old/ models/vase.stl");
  bool json = false;
  line.flag("json", json, "write the count as JSON");
  const Arguments paths = line.parse(arguments, 2, CommandLine::kMany);
  require(std::find(paths.begin(), paths.end(), "") == paths.end(), "a model's name is empty");
  const std::size_t removed = Shards(paths[0]).remove({paths.begin() + 1, paths.end()}, [&](const std::string& name) {
    complain(fmt::format("{}: is not in {}", name, paths[0]));
  });
  json ? print(toLine({{"removed", removed}})) : show(fmt::format("{}: {} removed", paths[0], removed));
  return kDone;
}

}  // namespace pcl_copydetect::tools
