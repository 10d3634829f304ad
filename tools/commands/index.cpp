#include <fmt/format.h>
#include <pcl_copydetect/io.h>

#include <pcl_copydetect/json.h>
#include "catalogue/rebuild.h"
#include "commands/commands.h"
#include "common/output.h"
#include "common/ranks.h"
#include "jobs/indexing.h"
#include "jobs/sharing.h"
#include "read/archives.h"

namespace pcl_copydetect::tools {
namespace {

namespace fs = std::filesystem;

/// Adds the sources of the models that were lost to `files`. Unless asked to, it reads the whole catalogue only if that
/// takes about as long as the job itself.
void repair(const std::string& catalogue, bool asked, std::vector<FoundFile>& files) {
  constexpr std::uintmax_t kBytesPerFile = 2U << 20U, kLeastFiles = 16;
  std::error_code ignored;
  const std::optional<Repair> done = repairIfDamaged(
      catalogue, asked || fs::file_size(catalogue, ignored) < kBytesPerFile * (kLeastFiles + files.size()));
  if (!done) return;
  tell(catalogue + ": was damaged, and has been rebuilt" +
       (done->kept_as.empty() ? "" : "; the damaged file is kept as " + done->kept_as));
  if (done->incomplete) complain(catalogue + ": not even its list of models could be read; index all sources again");
  for (const std::string& name : done->lost) {
    if (!fs::exists(containerOf(name), ignored)) {
      complain(name + ": its stored shape was damaged, and its file is gone");
    } else if (std::none_of(files.begin(), files.end(),
                            [&](const FoundFile& file) { return modelNameOf(file.path) == name; })) {
      files.push_back({name});
    }
  }
}

}  // namespace

int index(const Arguments& arguments) {
  CommandLine line("pcl_copydetect index CATALOGUE PATH... [options]",
                   "Creates or updates a catalogue from files and folders. Unchanged files are skipped, so after an\n"
                   "interruption the same command finishes the job.",
                   "pcl_copydetect index protected.db models/");
  bool json = false, mend = false;
  line.flag("repair", mend, "check every page, and rebuild the catalogue if one is damaged; PATH may then be left out");
  line.flag("json", json, "write the counts as JSON");
  const Arguments paths = line.parse(arguments, 1, CommandLine::kMany);
  require(mend || paths.size() > 1, "name the files or folders to index after the catalogue");
  require(Shards::exist(paths[0]) || !isGeometryFile(paths[0]),
          paths[0] + ": is not a catalogue; the catalogue's name comes first");

  Ranks ranks;
  std::vector<FoundFile> files;
  if (paths.size() > 1) files = ranks.findFiles({paths.begin() + 1, paths.end()});
  Shards shards(paths[0], ranks.cluster(), paths.size() > 1 ? Catalogue::Open::kOrCreate : Catalogue::Open::kExisting,
                [&](const std::string& file) { repair(file, mend, files); });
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
