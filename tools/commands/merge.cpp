#include <fmt/format.h>
#include <pcl_copydetect/json.h>
#include <pcl_copydetect/shards.h>

#include "commands/commands.h"
#include "common/output.h"

namespace pcl_copydetect::tools {

int merge(const Arguments& arguments) {
  CommandLine line(
      "pcl_copydetect merge CATALOGUE SOURCE... [options]",
      "Adds the models of other catalogues, or of their shards, to CATALOGUE, which is created if need be.\n"
      "A different shape under a name that is taken is added as \"NAME (2)\".",
      "pcl_copydetect merge all.db vases.db statues.db");
  bool json = false;
  line.flag("json", json, "write the count as JSON");
  const Arguments names = line.parse(arguments, 2, CommandLine::kMany);
  std::vector<Shards> sources;
  for (std::size_t i = 1; i < names.size(); ++i) sources.emplace_back(names[i]);
  Catalogue catalogue(names[0], Catalogue::Open::kOrCreate);
  for (const Shards& source : sources) {
    for (const Catalogue& shard : source.all()) catalogue.merge(shard);
  }
  json ? print(toLine({{"models", catalogue.size()}})) : show(fmt::format("{}: {} models", names[0], catalogue.size()));
  return kDone;
}

}  // namespace pcl_copydetect::tools
