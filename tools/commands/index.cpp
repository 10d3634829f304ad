#include <fmt/format.h>
#include <pcl_copydetect/indexing.h>

#include "commands/commands.h"
#include "common/ranks.h"
#include "common/requests.h"

namespace pcl_copydetect::tools {
namespace {

void write(const std::string& catalogue, const IndexCounts& counts, bool json) {
  const Json further{{"moved", counts.moved}, {"retagged", counts.retagged}, {"removed", counts.removed}};
  if (json) {
    Json line{{"added", counts.added},
              {"replaced", counts.replaced},
              {"unchanged", counts.unchanged},
              {"failed", counts.failed}};
    line.update(further);
    return print(toLine(line));
  }
  std::string text = fmt::format("{}: {} added, {} replaced, {} unchanged, {} unreadable", catalogue, counts.added,
                                 counts.replaced, counts.unchanged, counts.failed);
  for (const auto& [word, count] : further.items())
    text += count == 0 ? "" : fmt::format(", {} {}", count.dump(), word);
  show(text);
}

}  // namespace

int index(const Arguments& arguments) {
  CommandLine line(
      "pcl_copydetect index CATALOGUE [PATH...] [options]",
      "Creates or updates a catalogue from files, folders and archives. Unchanged files are skipped, so after\n"
      "an interruption the same command finishes the job. Files that have moved are recognised.",
      "pcl_copydetect index protected.db models/ --tag owner=ada");
  std::string manifest;
  Arguments tags;
  bool json = false, stock = false, prune = false;
  IndexOptions options;
  line.option("manifest", "FILE", manifest,
              "a CSV or TSV list with a `file` column; `id` names the models, and other columns are tags");
  line.option("tag", "KEY=VALUE", tags,
              "tag all files of this call, or without a value remove the tag; may be repeated");
  line.flag("stock", stock, "these are shapes that anyone may use, and evidence against no one");
  line.flag("prune", prune, "also remove the models under these paths whose files have been deleted");
  const FormatOption format(line);
  line.flag("repair", options.repair,
            "check every page, and rebuild the catalogue if one is damaged; PATH may then be left out");
  line.flag("json", json, "write the counts as JSON");
  Arguments paths = line.parse(arguments, 1, CommandLine::kMany);
  const std::string catalogue = paths[0];
  paths.erase(paths.begin());
  const bool has_sources = !paths.empty() || line.given("manifest");
  require(has_sources || options.repair, "name the files or folders to index after the catalogue, or give --manifest");
  require(!prune || !paths.empty(), "--prune needs the paths to look under");
  require(Shards::exist(catalogue) || !isGeometryFile(catalogue),
          catalogue + ": is not a catalogue; the catalogue's name comes first");
  Tags common;
  for (const std::string& tag : tags) require(common.insert(tagOf(tag, "--tag")).second, "--tag gives one key twice");

  Ranks ranks;
  options.complain = refusal(json);
  std::vector<ModelFile> files;
  if (line.given("manifest")) files = readManifest(manifest, ranks.once(options.complain), format.chosen());
  if (line.given("manifest") && files.empty()) ranks.once(complain)(manifest + ": lists no file that can be indexed");
  if (!paths.empty()) {
    for (FoundFile& file : ranks.findFiles(paths, options.complain, format.chosen()))
      files.push_back({std::move(file)});
  }
  for (ModelFile& file : files) {
    file.stock = stock;
    // A manifest's own cell is more particular, unless it is blank.
    for (const auto& [key, value] : common) {
      if (std::string& own = file.tags[key]; own.empty()) own = value;
    }
  }
  if (prune) options.prune = paths;
  options.open = has_sources ? Catalogue::Open::kOrCreate : Catalogue::Open::kExisting;
  options.cluster = &ranks.cluster();
  options.notify = tell;
  options.progress = ranks.progress("indexing");
  const IndexCounts counts = indexFiles(catalogue, files, options);
  if (ranks.cluster().leads()) write(catalogue, counts, json);
  return kDone;
}

}  // namespace pcl_copydetect::tools
