#include <fmt/format.h>

#include <pcl_copydetect/json.h>
#include <pcl_copydetect/shards.h>
#include "commands/commands.h"
#include "common/output.h"

namespace pcl_copydetect::tools {

int list(const Arguments& arguments) {
  CommandLine line("pcl_copydetect list CATALOGUE [options]", "Lists a catalogue's models.",
                   "pcl_copydetect list protected.db --json");
  bool json = false;
  line.flag("json", json, "write one JSON object a model");
  Cluster alone;
  Shards shards(line.parse(arguments, 1, 1)[0], alone, Catalogue::Open::kExisting);
  std::vector<CatalogueEntry> entries;
  for (const Catalogue* shard : shards.own()) {
    const std::vector<CatalogueEntry> some = shard->list();
    entries.insert(entries.end(), some.begin(), some.end());
  }
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.name < b.name; });
  if (!json) show(fmt::format("{:>10} {:>10}  {}", "points", "triangles", "model"));
  for (const CatalogueEntry& entry : entries) {
    if (json) {
      print(toLine(
          {{"model", entry.name}, {"points", entry.points}, {"triangles", entry.triangles}, {"sha256", entry.sha256}}));
    } else {
      show(fmt::format("{:10} {:10}  {}", entry.points, entry.triangles, entry.name));
    }
  }
  return kDone;
}

}  // namespace pcl_copydetect::tools
