#include "common/reporting.h"

#include <pcl_copydetect/io.h>

#include "common/output.h"
#include "read/file_bytes.h"

namespace pcl_copydetect::tools {

Reporting::Reporting(CommandLine& line) {
  line.option("report", "FILE.html", file_, "write the evidence as one page that works offline");
}

void Reporting::check() const {
  if (!wanted()) return;
  // A forgotten name would otherwise put the page in place of the model that follows the option.
  require(extensionOf(file_) == "html" || extensionOf(file_) == "htm", "--report needs a name that ends in .html");
  require(std::filesystem::is_directory(std::filesystem::absolute(file_).parent_path()),
          file_ + ": its folder does not exist");
}

void Reporting::add(ReportItem item) {
  if (wanted()) items_.push_back(std::move(item));
}

void Reporting::write(const std::string& title) const {
  if (wanted()) replaceFile(file_, reportPage(title, items_, showProgress("drawing the report")));
}

ReportSide Reporting::file(const std::string& path) {
  return {path, [path] { return readGeometry(path); }};
}

}  // namespace pcl_copydetect::tools
