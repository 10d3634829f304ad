#include <fmt/format.h>
#include <pcl_copydetect/io.h>

#include "commands/commands.h"
#include "common/output.h"
#include "common/ranks.h"
#include "jobs/indexing.h"
#include "jobs/sharing.h"
#include "report/json.h"

namespace pcl_copydetect::tools {

int index(const Arguments& arguments) {
  CommandLine line("pcl_copydetect index CATALOGUE PATH... [options]",
                   "Creates or updates a catalogue from files and folders. Unchanged files are skipped, so after an\n"
                   "interruption the same command finishes the job.",
                   "pcl_copydetect index protected.db models/");
  bool json = false;
  line.flag("json", json, "write the counts as JSON");
  const Arguments paths = line.parse(arguments, 2, CommandLine::kMany);
  require(Shards::exist(paths[0]) || !isGeometryFile(paths[0]),
          paths[0] + ": is not a catalogue; the catalogue's name comes first");

  Ranks ranks;
  Shards shards(paths[0], ranks.cluster(), Catalogue::Open::kOrCreate);
  const std::vector<FoundFile> files = ranks.findFiles({paths.begin() + 1, paths.end()});
  ByteWriter own;
  own(indexFiles(shards, files, complain, ranks.progress("indexing")));
  IndexCounts total;
  readAll(ranks.cluster(), std::move(own), [&](ByteReader& reader) {
    IndexCounts part;
    reader(part);
    total = {total.added + part.added, total.replaced + part.replaced, total.unchanged + part.unchanged,
             total.failed + part.failed};
  });
  if (!ranks.cluster().leads()) return kDone;
  if (json) {
    print(toLine({{"added", total.added},
                  {"replaced", total.replaced},
                  {"unchanged", total.unchanged},
                  {"failed", total.failed}}));
  } else {
    show(fmt::format("{}: {} added, {} replaced, {} unchanged, {} unreadable", paths[0], total.added, total.replaced,
                     total.unchanged, total.failed));
  }
  return kDone;
}

}  // namespace pcl_copydetect::tools
