#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pcl_copydetect/attack.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/json.h>

#include "commands/commands.h"
#include "common/output.h"
#include "common/output_file.h"

namespace pcl_copydetect::tools {

int attack(const Arguments& arguments) {
  CommandLine line(
      "pcl_copydetect attack INPUT OUTPUT [options]",
      "Makes attacked copies. Given a file, it applies the attacks in turn and saves OUTPUT. Given a folder,\n"
      "it applies each to every model, by default the 21 of the paper's HM25 set, and fills the folder\n"
      "OUTPUT with the copies and a truth.tsv for `evaluate`.\n\n"
      "Attacks: crop-PERCENT, noise-PERCENT, quantise-BITS, smooth-ROUNDS, simplify-PERCENT, reorder,\n"
      "similarity, mirror, subdivide-loop, subdivide-midpoint, subdivide-sqrt3, split-PIECES,\n"
      "graft-PERCENT, supports, base, assembly-PARTS, and scan (a depth frame, with its true pose).",
      "pcl_copydetect attack vase.stl disguised.obj --attack crop-30 --attack noise-0.5 --attack similarity");
  Arguments names;
  std::int64_t seed = 1;
  bool json = false;
  line.option("attack", "NAME", names, "an attack; may be repeated");
  line.option("seed", "N", seed, "another seed gives other copies (default 1)");
  line.flag("json", json, "write the count, and a single scan's true transform, as JSON");
  OutputFile output(line, "pcl_copydetect attack");
  const Arguments paths = line.parse(arguments, 2, 2);
  output.check(paths[1], {paths[0]});
  std::vector<Attack> attacks;
  std::size_t count = 1;
  const bool is_set = std::filesystem::is_directory(paths[0]);
  try {
    for (const std::string& name : names) attacks.emplace_back(name);
    if (is_set) {
      count = writeAttackSet({.models = paths[0],
                              .output = paths[1],
                              .attacks = attacks.empty() ? hm25Attacks() : attacks,
                              .seed = static_cast<std::uint64_t>(seed)},
                             complain, showProgress("attacking"));
    }
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  std::optional<Eigen::Affine3d> truth;
  if (!is_set) {
    require(!attacks.empty(), "name at least one --attack");
    Geometry model = readGeometry(paths[0]);
    const Attacked attacked = withName(paths[0], [&] { return attackInTurn(std::move(model), attacks, seed); });
    writeGeometry(paths[1], attacked.geometry, {}, output.note());
    truth = attacked.transform;
  }
  Json result{{"output", paths[1]}, {"files", count}};
  if (truth) result["transform"] = toJson(*truth);
  json ? print(toLine(result))
       : show(fmt::format("{}: {} written{}", paths[1], count,
                          truth ? fmt::format("; its transform to the model is {}",
                                              fmt::join(result["transform"].get<std::vector<double>>(), " "))
                                : ""));
  return kDone;
}

}  // namespace pcl_copydetect::tools
