// Times non-rigid CPD beside another program, on a warped generated model:
//
//     nonrigid_peer POINTS COMMAND
//
// The command runs in the current folder. It reads source.txt and target.txt, and writes the moved source to
// output_y.txt, all with one point a line. Our time is that of `pcl_cpd` on the same numbers, so both include files.
#include <fmt/format.h>
#include <fmt/os.h>

#include <chrono>
#include <fstream>

#include "support/process.h"
#include "support/support.h"

namespace pcl_copydetect {
namespace {

Cloud warped(Cloud points) {
  for (Eigen::Vector3d& p : points)
    p += 0.15 * Eigen::Vector3d(std::sin(1.2 * p.y() + 1), std::sin(p.z() + p.x()), std::sin(1.4 * p.x() + 2));
  return points;
}

void saveAsText(const Cloud& points, const std::string& file) {
  auto out = fmt::output_file(file);
  for (const Eigen::Vector3d& point : points) out.print("{:.6f}\t{:.6f}\t{:.6f}\n", point.x(), point.y(), point.z());
}

/// Returns its seconds.
double timed(const char* name, const std::string& command, const char* output, const Cloud& truth) {
  fs::remove(output);
  const auto start = std::chrono::steady_clock::now();
  shell(command);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  std::ifstream in(output);
  double total = 0;
  for (const Eigen::Vector3d& right : truth) {
    Eigen::Vector3d found;
    if (!(in >> found.x() >> found.y() >> found.z())) throw Error(fmt::format("{} lacks points", output));
    total += (found - right).norm();
  }
  fmt::print("{}: {:.3f} s, mean error {:.4f}\n", name, seconds, total / static_cast<double>(truth.size()));
  return seconds;
}

}  // namespace
}  // namespace pcl_copydetect

int main(int argc, char** argv) {
  using namespace pcl_copydetect;
  if (argc != 3) return 2;
  const std::size_t count = std::stoul(argv[1]);
  const Cloud source = cloudOf(samples::stone(1), count, 1).points;
  for (const char* extension : {".txt", ".xyz"}) {
    saveAsText(source, std::string("source") + extension);
    saveAsText(warped(cloudOf(samples::stone(1), count, 2, 0.003).points), std::string("target") + extension);
  }
  const double ours =
      timed("pcl_cpd", "pcl_cpd source.xyz target.xyz moved.xyz --model nonrigid", "moved.xyz", warped(source));
  fmt::print("{:.1f} times as fast\n", timed("peer", argv[2], "output_y.txt", warped(source)) / ours);
}
