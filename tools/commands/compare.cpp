#include <fmt/format.h>
#include <pcl_copydetect/io.h>

#include "commands/commands.h"
#include "common/output.h"
#include "common/results.h"
#include "jobs/batch.h"
#include "judge/verdict.h"

namespace pcl_copydetect::tools {
namespace {

using Pair = std::array<std::string, 2>;

std::vector<Pair> readPairs(const std::string& list) {
  std::vector<Pair> pairs;
  for (const ListRow& row : readList(list)) {
    if (row.cells.size() < 2 || row.cells[0].empty() || row.cells[1].empty()) {
      complain(row.place + ": expected a model and a query, with a tab between them");
    } else {
      pairs.push_back({resolveListed(list, row.cells[0]), resolveListed(list, row.cells[1])});
    }
  }
  return pairs;
}

Match compareFiles(const Pair& files) {
  std::array<std::unique_ptr<Described>, 2> shapes;
  parallelFor(2, [&](std::size_t i) { shapes[i] = readShape(files[i]); });
  return pcl_copydetect::compare(*shapes[0], *shapes[1]);
}

void saveAligned(const std::string& file, const Pair& files, const Match& match) {
  const Geometry query = readGeometry(files[1]);
  writeGeometry(file, transformed(query, match.transform),
                {{"distance", distancesToModel(readGeometry(files[0]), query, match.transform)}});
}

}  // namespace

int compare(const Arguments& arguments) {
  CommandLine line("pcl_copydetect compare (MODEL QUERY | --pairs FILE) [options]",
                   "Says whether QUERY is a copy of MODEL: copy, partial, different or inconclusive.",
                   "pcl_copydetect compare original.stl upload.obj --report evidence.html");
  std::string list, aligned;
  line.option("pairs", "FILE", list, "compare the pairs in FILE: a model, a tab and a query on each line");
  line.option("aligned", "FILE", aligned, "save the query on the model, with each point's distance, as PLY or PCD");
  Results results(line);
  const Arguments files = line.parse(arguments, 0, 2);
  require(files.size() == (line.given("pairs") ? 0 : 2), "compare takes either MODEL and QUERY, or --pairs FILE");
  require(!line.given("aligned") || !line.given("pairs"), "--aligned is for a single pair");
  requireNewOutput(aligned, files);
  results.begin();

  const std::vector<Pair> pairs = files.empty() ? readPairs(list) : std::vector<Pair>{{files[0], files[1]}};
  const auto deliver = [&](std::size_t i, const Match& match) {
    const auto& [model, query] = pairs[i];
    results.note(match);
    if (results.json()) {
      print(toLine(toJson(model, query, match)));
    } else if (results.csv()) {
      results.printRow({}, model, query, &match);
    } else {
      show(files.empty() ? fmt::format("{} against {}: {}", query, model, describe(match)) : describe(match));
    }
    if (!aligned.empty()) saveAligned(aligned, pairs[i], match);
  };
  runBatch(pairs.size(), [&](std::size_t i) { return compareFiles(pairs[i]); }, deliver, complain, showProgress("comparing"));
  return results.finish();
}

}  // namespace pcl_copydetect::tools
