#include <fmt/format.h>
#include <pcl_copydetect/io.h>

#include "common/command_line.h"
#include "samples/shapes.h"

namespace pcl_copydetect::tools {
namespace {

int makeSamples(const Arguments& arguments) {
  CommandLine line("make_samples FOLDER", "Fills FOLDER with generated models.", "make_samples models/");
  const std::filesystem::path folder = line.parse(arguments, 1, 1)[0];
  std::filesystem::create_directories(folder);
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    writeGeometry(folder / fmt::format("knot-{}.stl", seed), samples::knot(seed));
    writeGeometry(folder / fmt::format("stone-{}.ply", seed), samples::stone(seed));
    writeGeometry(folder / fmt::format("figure-{}.obj", seed), samples::figure(seed, seed % 2 == 0));
  }
  return kDone;
}

}  // namespace
}  // namespace pcl_copydetect::tools

int main(int argc, char** argv) {
  return pcl_copydetect::tools::runMain(argc, argv, pcl_copydetect::tools::makeSamples);
}
