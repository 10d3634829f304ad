#include <fmt/format.h>
#include <pcl_copydetect/descriptor_file.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/files.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/shape_contexts.h>

#include "common/command_line.h"
#include "common/output.h"
#include "common/output_file.h"

namespace pcl_copydetect::tools {
namespace {

int describeFile(const Arguments& arguments) {
  CommandLine line(
      "pcl_usc_estimation INPUT OUTPUT.pcd [options]",
      "Saves the unique shape context of each valid point of INPUT, as pcl::UniqueShapeContext1960 with x, y\n"
      "and z. Radii are in the file's units. With -pooled, the support and the local radius default to the mean\n"
      "distance to the 20th neighbour.",
      "pcl_usc_estimation model.ply shape.pcd -pooled");
  ShapeContextRadii radii;
  bool pooled = false;
  line.option("radius", "R", radii.support, "the support (default: a third of the shape's span)");
  line.option("min-radius", "R", radii.minimal, "the innermost shell's (default: a tenth of the support)");
  line.option("density-radius", "R", radii.density, "for counting neighbours (default: a fifth of the support)");
  line.option("local-radius", "R", radii.frame, "for the reference frames (default: half the support)");
  line.flag("pooled", pooled, "save one descriptor for the whole shape: each number's maximum");
  OutputFile file(line, "pcl_usc_estimation");
  const Arguments files = line.parse(arguments, 2, 2);
  require(std::min({radii.support, radii.minimal, radii.density, radii.frame}) >= 0, "a radius must be positive");
  require(extensionOf(files[1]) == "pcd", "the output must be a PCD file");
  file.check(files[1], {files[0]});
  const std::vector<Eigen::Vector3d> points = readGeometry(files[0]).points;
  const std::size_t rows = pooled ? 1 : points.size();
  DescriptorFile output(pooled ? std::vector<Eigen::Vector3d>{Eigen::Vector3d::Zero()} : points,
                        {{.name = "shape_context", .count = 1960}, {.name = "rf", .count = 9}}, file.note());
  const auto store = [&](std::size_t i, const Eigen::Matrix3f& frame, const ShapeContext& context) {
    output.set(i, 0, {context.data(), ShapeContext::SizeAtCompileTime});
    if (frame.allFinite()) output.set(i, 1, {Eigen::Matrix3f(frame.transpose()).data(), 9});
  };
  withName(files[0], [&] {
    if (pooled) return output.set(0, 0, {pooledShapeContext(points, radii).data(), ShapeContext::SizeAtCompileTime});
    shapeContexts(points, points, radii, nullptr, store);
  });
  output.save(files[1]);
  show(fmt::format("{}: {} shape contexts", files[1], rows));
  return kDone;
}

}  // namespace
}  // namespace pcl_copydetect::tools

int main(int argc, char** argv) {
  return pcl_copydetect::tools::runMain(argc, argv, pcl_copydetect::tools::describeFile);
}
