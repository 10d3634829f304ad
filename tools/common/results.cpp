#include "common/results.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/output.h"

namespace pcl_copydetect::tools {

Results::Results(CommandLine& line) {
  line.flag("json", json_, "write one JSON object a line");
  line.flag("csv", csv_, "write a table for spreadsheets");
  line.flag("fail-on-copy", fail_on_copy_, "exit with 3 if a copy or partial copy is found");
}

void Results::begin(const std::vector<std::string>& first_columns, const std::vector<std::string>& last_columns) {
  require(!(json_ && csv_), "--json and --csv exclude each other");
  std::vector<std::string> columns = first_columns;
  columns.insert(columns.end(),
                 {"query", "model", "verdict", "score", "query_coverage", "model_coverage", "scale", "mirrored",
                  "changes", "relation", "regions", "chance", "query_part", "model_part", "deformed"});
  columns.append_range(last_columns);
  if (csv_) printCsv(columns);
}

void Results::printRow(std::vector<std::string> first_cells, const std::string& model, const std::string& query,
                       const Match* match, const std::vector<std::string>& last_cells) const {
  std::vector<std::string> cells = std::move(first_cells);
  cells.insert(cells.end(), {query, model});
  if (match == nullptr) {
    cells.emplace_back("different");
    cells.resize(cells.size() + 12);
  } else {
    cells.emplace_back(toString(match->verdict));
    for (const double number : {match->score, match->query_coverage, match->model_coverage, match->scale}) {
      cells.push_back(fmt::format("{:.4g}", number));
    }
    cells.insert(cells.end(),
                 {match->mirrored ? "true" : "false", fmt::format("{}", fmt::join(changesIn(*match), ", "))});
    const Region largest = match->regions.empty() ? Region() : match->regions[0];
    cells.insert(cells.end(), {std::string(match->relation ? toString(*match->relation) : ""),
                               std::to_string(match->regions.size()), fmt::format("{:.2g}", match->chance),
                               largest.query_part, largest.model_part, match->deformed ? "true" : "false"});
  }
  cells.append_range(last_cells);
  printCsv(cells);
}

}  // namespace pcl_copydetect::tools
