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
  const std::vector<CatalogueEntry> entries = Shards(line.parse(arguments, 1, 1)[0]).list();
  if (!json) show(fmt::format("{:>10} {:>10}  {}", "points", "triangles", "model"));
  for (const CatalogueEntry& entry : entries) {
    if (json) {
      print(toLine(toJson(entry)));
    } else {
      show(fmt::format("{:10} {:10}  {}{}{}", entry.points, entry.triangles, entry.name, entry.stock ? "  (stock)" : "",
                       entry.tags.empty() ? "" : "  (" + inWords(entry.tags) + ")"));
    }
  }
  return kDone;
}

}  // namespace pcl_copydetect::tools
