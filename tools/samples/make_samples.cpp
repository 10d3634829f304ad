#include <fmt/format.h>
#include <pcl_copydetect/io.h>

#include "align/render.h"
#include "base/random.h"
#include "common/command_line.h"
#include "samples/shapes.h"

namespace pcl_copydetect::tools {
namespace {

namespace fs = std::filesystem;

/// A part of about 80 mm.
Geometry part(std::uint64_t seed) {
  const Geometry shape = seed % 2 == 0 ? samples::bracket(seed) : samples::figure(seed);
  const Eigen::AlignedBox3d box = shape.bounds();
  return transformed(shape, Eigen::Scaling(80 / box.diagonal().norm()) * Eigen::Translation3d(-box.center()));
}

/// In millimetres, with z down. Each part lies a little above the one before.
Geometry binOf(const std::vector<Geometry>& parts, Random& random) {
  Geometry bin = samples::box({600, 500, 2});
  for (int side = 0; side < 4; ++side) {
    append(bin, transformed(samples::box({220, 4, 70}), Eigen::AngleAxisd(side * M_PI / 2, Eigen::Vector3d::UnitZ()) *
                                                            Eigen::Affine3d(Eigen::Translation3d(0, 108, -35))));
  }
  double order = 0;
  for (const Geometry& own : parts) {
    const Eigen::Vector3d place(55 * std::cos(1.25 * order), 55 * std::sin(1.25 * order), -25 - 8 * order);
    append(bin, transformed(own, Eigen::Translation3d(place) *
                                     Eigen::AngleAxisd(random.uniform(0.4, 0.8), random.direction()) *
                                     Eigen::Affine3d::Identity()));
    ++order;
  }
  return bin;
}

/// In metres, as an industrial camera sees it from half a metre.
Geometry frameOf(const Geometry& scene, Random& random) {
  constexpr float kDistance = 0.5F, kFocalPixels = 900;
  constexpr double kNoise = 0.15e-3;
  Mesh mesh{{}, scene.triangles};
  for (const Eigen::Vector3d& point : scene.points) mesh.vertices.emplace_back(point.cast<float>() / 1000);
  const Eigen::Vector2f corner(0.17F, 0.14F);
  const Camera camera = Camera::around({-corner, corner}, kDistance / kFocalPixels, 1 / kDistance);
  const Pose slant(Eigen::AngleAxisf(0.25F, Eigen::Vector3f::UnitX()));
  Geometry frame;
  frame.viewpoint = Eigen::Vector3d::Zero();
  for (const SeenPoint& point : seenPoints(mesh, slant, camera, render(mesh, slant, camera))) {
    const Eigen::Vector3d at = point.at.cast<double>() + Eigen::Vector3d(0, 0, kDistance);
    if (point.facing > 0.25F) frame.points.emplace_back(at + kNoise * random.normal() * at.normalized());
  }
  return frame;
}

void writeScenes(const fs::path& folder) {
  fs::create_directories(folder / "parts");
  writeGeometry(folder / "creature.ply", samples::creature(1));
  writeGeometry(folder / "re-posed.ply", samples::posed(samples::creature(1), 0.8));
  std::vector<Geometry> in_bin;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    writeGeometry(folder / "parts" / fmt::format("part-{}.stl", seed), part(seed));
    if (seed <= 5) in_bin.push_back(part(seed));
  }
  Random random(1);
  writeGeometry(folder / "bin.pcd", frameOf(binOf(in_bin, random), random));
}

int makeSamples(const Arguments& arguments) {
  CommandLine line("make_samples FOLDER [options]", "Fills FOLDER with generated models.", "make_samples models/");
  std::string scenes;
  line.option("scenes", "FOLDER", scenes,
              "also write a figure in two poses, and a depth frame of a bin with its parts");
  const fs::path folder = line.parse(arguments, 1, 1)[0];
  fs::create_directories(folder);
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    writeGeometry(folder / fmt::format("knot-{}.stl", seed), samples::knot(seed));
    writeGeometry(folder / fmt::format("stone-{}.ply", seed), samples::stone(seed));
    writeGeometry(folder / fmt::format("figure-{}.obj", seed), samples::figure(seed, seed % 2 == 0));
  }
  if (!scenes.empty()) writeScenes(scenes);
  return kDone;
}

}  // namespace
}  // namespace pcl_copydetect::tools

int main(int argc, char** argv) {
  return pcl_copydetect::tools::runMain(argc, argv, pcl_copydetect::tools::makeSamples);
}
