#include <fmt/format.h>

#include "catalogue/store.h"
#include "commands/commands.h"
#include "common/ranks.h"
#include "common/reporting.h"
#include "common/results.h"
#include "jobs/searching.h"

namespace pcl_copydetect::tools {
namespace {

void write(Results& results, const std::string& query, const std::vector<Hit>& hits, std::size_t cut_off) {
  if (cut_off > 0) tell(fmt::format("{}: --top cut off at least {} more flagged", query, cut_off));
  if (results.json()) {
    Json matches = Json::array();
    for (const Hit& hit : hits) matches.push_back(toJson(hit.model, query, hit));
    print(toLine({{"query", query}, {"matches", matches}, {"cut_off", cut_off}}));
  } else if (results.csv()) {
    if (hits.empty()) results.printRow({}, "", query, nullptr);
    for (const Hit& hit : hits) results.printRow({}, hit.model, query, &hit);
  } else {
    show(query + (hits.empty() ? ": no copy found" : ":"));
    for (const Hit& hit : hits) show(fmt::format("  {:.2f}  {}  {}", hit.score, hit.model, describe(hit)));
  }
}

/// From whichever shard has it, whether or not that is this rank's.
Geometry storedGeometry(const Arguments& catalogues, const Hit& hit) {
  Cluster alone;
  for (const std::string& name : catalogues) {
    Shards shards(name, alone, Catalogue::Open::kExisting);
    Store& store = storeOf(*shards.home(hit.model));
    const std::optional<StoredModel> model = store.find(hit.model);
    if (model && model->sha256 == hit.model_sha256) return shards.home(hit.model)->geometry(hit.model);
  }
  throw Error(hit.model + ": has left the catalogue");
}

bool holdAnyModel(std::vector<Shards>& catalogues, Cluster& cluster) {
  std::string own;
  for (Shards& shards : catalogues) {
    for (const Catalogue* shard : shards.own()) own += storeOf(*shard).isEmpty() ? "" : "+";
  }
  const std::vector<std::string> all = cluster.exchange(own);
  return std::any_of(all.begin(), all.end(), [](const std::string& answer) { return !answer.empty(); });
}

}  // namespace

int search(const Arguments& arguments) {
  CommandLine line(
      "pcl_copydetect search CATALOGUE... QUERY... [options]",
      "Finds the catalogue models that each query copies, wholly or in part. Queries are files or folders.",
      "pcl_copydetect search protected.db uploads/ --csv > findings.csv");
  int top = 10;
  line.option("top", "K", top, "the most matches for a query (default 10)");
  Reporting report(line, true);
  Results results(line);
  const Arguments paths = line.parse(arguments, 2, CommandLine::kMany);
  require(top > 0, "--top must be positive");
  const auto queries = std::find_if_not(paths.begin() + 1, paths.end(), Shards::exist);
  require(queries != paths.end(), "there is no query after the catalogues");

  Ranks ranks;
  const std::vector<FoundFile> files = ranks.findFiles({queries, paths.end()});
  report.check(paths, files.size());
  std::vector<Shards> catalogues;
  for (auto name = paths.begin(); name != queries; ++name)
    catalogues.emplace_back(*name, ranks.cluster(), Catalogue::Open::kExisting);
  if (!holdAnyModel(catalogues, ranks.cluster()) && ranks.cluster().leads())
    complain(paths[0] + ": holds no models to judge against");
  if (ranks.cluster().leads()) results.begin();
  bool judged = files.empty();  // which has been complained of
  const auto deliver = [&](const std::string& query, const std::vector<Hit>& hits, std::size_t cut_off) {
    judged = true;
    write(results, query, hits, cut_off);
    if (hits.empty()) report.add({query, {}, Reporting::file(query), {}});
    for (const Hit& hit : hits) {
      results.note(hit);
      const auto load = [&, hit] { return storedGeometry({paths.begin(), queries}, hit); };
      report.add({query, {hit.model, load}, Reporting::file(query), Match(hit)});
    }
  };
  searchFiles(catalogues, ranks.cluster(), files, top, deliver, complain, ranks.progress("searching"));
  if (!judged && ranks.cluster().leads()) complain("no query could be judged");
  if (ranks.cluster().leads()) report.write("Search for copies");
  return results.finish();
}

}  // namespace pcl_copydetect::tools
