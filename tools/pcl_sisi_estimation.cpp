#include <fmt/format.h>
#include <pcl_copydetect/descriptor_file.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/files.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/spin_images.h>

#include "common/command_line.h"
#include "common/output.h"
#include "common/output_file.h"

namespace pcl_copydetect::tools {
namespace {

int describeFile(const Arguments& arguments) {
  CommandLine line(
      "pcl_sisi_estimation INPUT OUTPUT.pcd [options]",
      "Saves each valid point of INPUT with its scale-invariant spin image, in the fields x, y, z and sisi.",
      "pcl_sisi_estimation scan.pcd images.pcd");
  double radius = 0;
  line.option("radius", "R", radius, "the support, in the file's units (default: a quarter of the shape's span)");
  OutputFile file(line, "pcl_sisi_estimation");
  const Arguments files = line.parse(arguments, 2, 2);
  require(!line.given("radius") || radius > 0, "--radius must be positive");
  require(extensionOf(files[1]) == "pcd", "the output must be a PCD file");
  file.check(files[1], {files[0]});
  const Geometry input = readGeometry(files[0]);
  DescriptorFile output(input.points, {{.name = "sisi", .count = 128}}, file.note());
  const std::vector<SpinImage> images = withName(files[0], [&] { return spinImages(input, radius); });
  for (std::size_t i = 0; i < images.size(); ++i) output.set(i, 0, images[i]);
  output.save(files[1]);
  show(fmt::format("{}: {} spin images", files[1], images.size()));
  return kDone;
}

}  // namespace
}  // namespace pcl_copydetect::tools

int main(int argc, char** argv) {
  return pcl_copydetect::tools::runMain(argc, argv, pcl_copydetect::tools::describeFile);
}
