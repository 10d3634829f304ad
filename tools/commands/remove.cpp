#include <fmt/format.h>

#include <pcl_copydetect/json.h>
#include <pcl_copydetect/shards.h>
#include "catalogue/store.h"
#include "commands/commands.h"
#include "common/output.h"
#include "report/names.h"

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
  Cluster alone;
  Shards shards(paths[0], alone, Catalogue::Open::kExisting);
  std::size_t removed = 0;
  std::vector<bool> found(paths.size());
  for (const Catalogue* shard : shards.own()) {
    std::vector<std::string> names;
    for (std::size_t i = 1; i < paths.size(); ++i) {
      const std::size_t before = names.size();
      const std::string plain = storeOf(*shard).find(unescaped(paths[i])) ? unescaped(paths[i]) : paths[i];
      const std::string name = storeOf(*shard).find(plain) ? plain : modelNameOf(plain);
      for (std::string& inside : storeOf(*shard).namesUnder(name)) names.push_back(std::move(inside));
      if (names.size() > before) found[i] = true;
    }
    if (!names.empty()) removed += storeOf(*shard).remove(names);
  }
  for (std::size_t i = 1; i < paths.size(); ++i) {
    if (!found[i]) complain(fmt::format("{}: is not in {}", paths[i], paths[0]));
  }
  json ? print(toLine({{"removed", removed}})) : show(fmt::format("{}: {} removed", paths[0], removed));
  return kDone;
}

}  // namespace pcl_copydetect::tools
