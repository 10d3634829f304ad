#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/json.h>

#include "commands/commands.h"
#include "common/output.h"
#include "common/requests.h"

namespace pcl_copydetect::tools {

int info(const Arguments& arguments) {
  CommandLine line("pcl_copydetect info FILE... [options]",
                   "Shows what is read from each file, after equal vertices are welded and invalid points dropped.",
                   "pcl_copydetect info bracket.3mf scan.pcd");
  bool json = false;
  const FormatOption format(line);
  line.flag("json", json, "write one JSON object a file");
  for (const std::string& file : line.parse(arguments, 1, CommandLine::kMany)) {
    try {
      const Geometry geometry = readFound(format.of(file));
      const Eigen::AlignedBox3d box = geometry.bounds();
      const std::size_t points = geometry.points.size() + geometry.loose_points.size();
      std::vector<std::string> objects;
      for (const NamedObject& object : geometry.objects) {
        if (objects.empty() || objects.back() != object.name) objects.push_back(object.name);
      }
      if (json) {
        print(toLine({{"file", file},
                      {"points", points},
                      {"triangles", geometry.triangles.size()},
                      {"min", toJson(box.min())},
                      {"max", toJson(box.max())},
                      {"objects", objects},
                      {"sha256", geometry.sha256}}));
      } else {
        show(fmt::format("{}: {} points, {} triangles, from ({:.10g}) to ({:.10g})", file, points,
                         geometry.triangles.size(), fmt::join(box.min(), ", "), fmt::join(box.max(), ", ")));
      }
    } catch (const Error& error) {
      refuse(json, error.what(), {{"file", file}});
    }
  }
  return kDone;
}

}  // namespace pcl_copydetect::tools
