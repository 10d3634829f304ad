#include "jobs/dedup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/commands.h"
#include "common/ranks.h"
#include "common/reporting.h"
#include "common/results.h"

namespace pcl_copydetect::tools {
namespace {

void write(Results& results, std::size_t number, const DuplicateGroup& group) {
  if (results.json()) {
    Json files = Json::array({group.first}), matches = Json::array();
    for (const Duplicate& copy : group.copies) {
      files.push_back(copy.file);
      matches.push_back(toJson(group.first, copy.file, copy.match));
    }
    print(toLine({{"files", files}, {"matches", matches}}));
  } else if (results.csv()) {
    for (const Duplicate& copy : group.copies)
      results.printRow({std::to_string(number)}, group.first, copy.file, &copy.match);
  } else {
    show(group.first);
    for (const Duplicate& copy : group.copies)
      show(fmt::format("  {}: {}", copy.file, fmt::join(changesIn(copy.match), ", ")));
  }
}

}  // namespace

int dedup(const Arguments& arguments) {
  CommandLine line("pcl_copydetect dedup PATH... [options]",
                   "Groups the files that are whole copies of each other, and says how each differs from its group's\n"
                   "first file. It never deletes anything.",
                   "pcl_copydetect dedup test/ --against train/ --csv > leaks.csv");
  Arguments against;
  std::string catalogue;
  line.option("against", "PATH", against, "show only groups that also have a file from here; may be repeated");
  line.option("catalogue", "FILE", catalogue,
              "index the files here, so that a repeated or killed job need not read them all again");
  Reporting report(line, false);
  Results results(line);
  const Arguments paths = line.parse(arguments, 1, CommandLine::kMany);
  report.check(paths, 0);
  report.check(against, 0);

  Ranks ranks;
  if (ranks.cluster().leads()) results.begin({"group"});
  DedupJob job{ranks.findFiles(paths), std::nullopt};
  if (!against.empty()) job.against = ranks.findFiles(against);
  job.on_linked = [&](const std::string& path, const std::string& other) {
    if (ranks.cluster().leads())
      tell(fmt::format("{} and {} are links to one file, which is in both sets", path, other));
  };
  std::optional<Shards> shards;
  if (!catalogue.empty()) job.catalogue = &shards.emplace(catalogue, ranks.cluster(), Catalogue::Open::kOrCreate);
  const std::vector<DuplicateGroup> groups =
      findDuplicates(job, ranks.cluster(), complain, ranks.progress("deduplicating"));
  if (!ranks.cluster().leads()) return kDone;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    write(results, i + 1, groups[i]);
    for (const Duplicate& copy : groups[i].copies) {
      results.note(copy.match);
      report.add({groups[i].first, Reporting::file({groups[i].first}), Reporting::file({copy.file}), copy.match});
    }
  }
  if (groups.empty()) tell("no duplicates found");
  report.write(fmt::format("Groups of duplicates: {}", groups.size()));
  return results.finish();
}

}  // namespace pcl_copydetect::tools
