#include <fmt/format.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/spin_images.h>

#include "base/naming.h"
#include "common/command_line.h"
#include "common/descriptor_file.h"
#include "common/output.h"
#include "read/file_bytes.h"
#include "shape/shape.h"

namespace pcl_copydetect::tools {
namespace {

int describeFile(const Arguments& arguments) {
  CommandLine line(
      "pcl_sisi_estimation INPUT OUTPUT.pcd [options]",
      "Saves each valid point of INPUT with its scale-invariant spin image, in the fields x, y, z and sisi.",
      "pcl_sisi_estimation scan.pcd images.pcd");
  double radius = 0;
  line.option("radius", "R", radius, "the support, in the file's units (default: twice the shape's mean radius)");
  const Arguments files = line.parse(arguments, 2, 2);
  require(!line.given("radius") || radius > 0, "--radius must be positive");
  require(extensionOf(files[1]) == "pcd", "the output must be a PCD file");
  requireNewOutput(files[1], {files[0]});
  const Geometry input = readGeometry(files[0]);
  DescriptorFile output({{"x", 1}, {"y", 1}, {"z", 1}, {"sisi", 128}}, input.points.size());
  const std::vector<SpinImage> images =
      withName(files[0], [&] { return spinImages(surfaceOf(input), input.points, radius); });
  for (std::size_t i = 0; i < images.size(); ++i) {
    output.set(i, 0, input.points[i].cast<float>().eval().data(), 3);
    output.set(i, 3, images[i].data(), images[i].size());
  }
  output.save(files[1]);
  show(fmt::format("{}: {} spin images", files[1], images.size()));
  return kDone;
}

}  // namespace
}  // namespace pcl_copydetect::tools

int main(int argc, char** argv) {
  return pcl_copydetect::tools::runMain(argc, argv, pcl_copydetect::tools::describeFile);
}
