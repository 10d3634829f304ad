#include <fmt/format.h>
#include <pcl_copydetect/io.h>

#include <pcl_copydetect/batch.h>
#include "base/naming.h"
#include "commands/commands.h"
#include "common/output.h"
#include "common/paper_options.h"
#include "common/reporting.h"
#include "common/results.h"
#include "jobs/lists.h"
#include "judge/comparison.h"

namespace pcl_copydetect::tools {
namespace {

using Pair = std::array<std::string, 2>;

std::vector<Pair> readPairs(const std::string& list) {
  std::vector<Pair> pairs;
  for (const ListRow& row : readList(list, {kModelHeadings, kQueryHeadings})) {
    if (row.cells[0].empty() || row.cells[1].empty()) {
      complain(row.place + ": expected a model and a query, with a tab between them");
    } else {
      pairs.push_back({resolveListed(list, row.cells[0]), resolveListed(list, row.cells[1])});
    }
  }
  return pairs;
}

Comparison compareFiles(const Pair& files, const PaperChoice& paper) {
  if (paper.method() != CompareMethod::kDefault) {
    std::array<Geometry, 2> geometries;
    parallelFor(2, [&](std::size_t i) { geometries[i] = readGeometry(files[i]); });
    return withName(files[1] + " against " + files[0], [&] {
      return pcl_copydetect::compare(geometries[0], geometries[1], paper.method(), paper.options());
    });
  }
  std::array<std::unique_ptr<Assembly>, 2> shapes;
  parallelFor(2, [&](std::size_t i) { shapes[i] = readShape(files[i]); });
  return {pcl_copydetect::compare(*shapes[0], *shapes[1]), std::nullopt};
}

void write(const Results& results, const Pair& files, const Comparison& result, const PaperChoice& paper,
           bool with_names) {
  if (results.json()) {
    Json line = toJson(files[0], files[1], result);
    if (result.measures) line.update(toJson(*result.measures));
    line["summary"] = paper.summaryOf(result);
    print(toLine(line));
  } else if (results.csv()) {
    results.printRow(PaperChoice::cellsOf(result), files[0], files[1], &result);
  } else {
    show((with_names ? fmt::format("{} against {}: ", files[1], files[0]) : "") + paper.summaryOf(result));
    if (result.measures) show("  " + describe(*result.measures));
  }
}

}  // namespace

int compare(const Arguments& arguments) {
  CommandLine line("pcl_copydetect compare (MODEL QUERY | --pairs FILE) [options]",
                   "Says whether QUERY is a copy of MODEL: copy, partial, different or inconclusive.",
                   "pcl_copydetect compare original.stl upload.obj --report evidence.html");
  std::string list;
  line.option("pairs", "FILE", list, "compare the pairs in FILE: a model, a tab and a query on each line");
  Reporting report(line, true);
  Results results(line);
  PaperChoice paper(line);
  const Arguments files = line.parse(arguments, 0, 2);
  require(files.size() == (line.given("pairs") ? 0 : 2), "compare takes either MODEL and QUERY, or --pairs FILE");
  require(!line.given("pairs") || !line.given("draw"), "--draw is for a single pair");
  paper.check(line);
  require(!line.given("report") || paper.method() != CompareMethod::kPaper,
          "the paper's verdicts are no evidence, and get no --report");
  report.check(files.empty() ? Arguments{list} : files, files.size() / 2);
  results.begin(paper.columns());

  const std::vector<Pair> pairs = files.empty() ? readPairs(list) : std::vector<Pair>{{files[0], files[1]}};
  bool any = false;
  const auto deliver = [&](std::size_t i, const Comparison& result) {
    any = true;
    write(results, pairs[i], result, paper, files.empty());
    results.note(result);
    report.add({pairs[i][1], Reporting::file(pairs[i][0]), Reporting::file(pairs[i][1]), Match(result)});
    paper.draw(pairs[i][0], pairs[i][1], result);
  };
  runBatch(
      pairs.size(), [&](std::size_t i) { return compareFiles(pairs[i], paper); }, deliver, complain,
      showProgress("comparing"));
  if (any) report.write("Comparison of 3D models");
  return results.finish();
}

}  // namespace pcl_copydetect::tools
