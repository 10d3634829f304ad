#include <fmt/format.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/hem.h>
#include <pcl_copydetect/io.h>

#include "common/command_line.h"
#include "common/output.h"
#include "common/output_file.h"

namespace pcl_copydetect::tools {
namespace {

int downsampleFile(const Arguments& arguments) {
  CommandLine line(
      "pcl_hem_downsample INPUT OUTPUT [options]",
      "Merges neighbouring points by hierarchical expectation maximisation. PLY, PCD and XYZ outputs also get\n"
      "each point's weight: how many input points it stands for.",
      "pcl_hem_downsample scan.ply small.pcd -levels 4");
  HemOptions options;
  std::int64_t seed = 0;
  line.option("levels", "N", options.levels, "each keeps about a third of the points (default 3)");
  line.option("alpha", "A", options.alpha, "how unlike two Gaussians may be and still merge (default 4)");
  line.option("seed", "N", seed, "for the choice of the points that stay");
  OutputFile file(line, "pcl_hem_downsample");
  const Arguments files = line.parse(arguments, 2, 2);
  require(options.levels >= 0 && options.levels <= 100 && options.alpha > 0,
          "--levels must be 0 to 100, and --alpha positive");
  file.check(files[1], {files[0]});
  options.seed = seed;
  const Geometry input = readGeometry(files[0]);
  Geometry output{{}, {}, input.viewpoint, ""};
  PointField weights{"weight", {}};
  for (const HemPoint& point : withName(files[0], [&] { return downsampleByHem(input.points, options); })) {
    output.points.push_back(point.at);
    weights.values.push_back(static_cast<float>(point.weight));
  }
  writeGeometry(files[1], output, {weights}, file.note());
  show(fmt::format("{}: {} of {} points", files[1], output.points.size(), input.points.size()));
  return kDone;
}

}  // namespace
}  // namespace pcl_copydetect::tools

int main(int argc, char** argv) {
  return pcl_copydetect::tools::runMain(argc, argv, pcl_copydetect::tools::downsampleFile);
}
