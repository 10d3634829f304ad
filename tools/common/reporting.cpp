#include "common/reporting.h"

#include <pcl_copydetect/io.h>

#include "common/output.h"
#include "read/file_bytes.h"

namespace pcl_copydetect::tools {

Reporting::Reporting(CommandLine& line, bool with_aligned) {
  line.option("report", "FILE.html", file_, "write the evidence as one page that works offline");
  if (with_aligned)
    line.option("aligned", "FILE", aligned_,
                "save the query on its best model, with each point's distance, as PLY or PCD");
}

void Reporting::check(const Arguments& inputs, std::size_t queries) const {
  // A forgotten name would otherwise put the page in place of the model that follows the option.
  require(file_.empty() || extensionOf(file_) == "html" || extensionOf(file_) == "htm",
          "--report needs a name that ends in .html");
  require(aligned_.empty() || queries == 1, "--aligned is for a single query");
  require(aligned_.empty() || extensionOf(aligned_) == "ply" || extensionOf(aligned_) == "pcd" ||
              extensionOf(aligned_) == "xyz",
          "--aligned needs a PLY, PCD or XYZ file, which can hold the distances");
  for (const std::string& output : {file_, aligned_}) {
    if (output.empty()) continue;
    require(std::filesystem::is_directory(std::filesystem::absolute(output).parent_path()),
            output + ": its folder does not exist");
    requireNewOutput(output, inputs);
  }
}

void Reporting::add(ReportItem item) {
  if (wanted()) items_.push_back(std::move(item));
}

void Reporting::write(const std::string& title) const {
  if (!file_.empty()) replaceFile(file_, reportPage(title, items_, showProgress("drawing the report")));
  if (!aligned_.empty()) saveAligned();
}

void Reporting::saveAligned() const {
  const std::optional<Eigen::Affine3d> transform = items_.empty() ? std::nullopt : transformOf(items_[0]);
  if (!transform) return tell(aligned_ + ": was not written, since there is no match to align with");
  requireNewOutput(aligned_, {items_[0].model.name, items_[0].query.name});
  const Geometry query = items_[0].query.load();
  writeGeometry(aligned_, transformed(query, *transform),
                {{"distance", distancesToModel(items_[0].model.load(), query, *transform)}});
}

ReportSide Reporting::file(const std::string& path) {
  return {path, [path] { return readGeometry(path); }};
}

}  // namespace pcl_copydetect::tools
