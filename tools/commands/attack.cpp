#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pcl_copydetect/attack.h>
#include <pcl_copydetect/io.h>

#include <boost/algorithm/string/replace.hpp>

#include <pcl_copydetect/batch.h>
#include <pcl_copydetect/json.h>
#include "base/naming.h"
#include "base/random.h"
#include "commands/commands.h"
#include "common/output.h"
#include "common/output_file.h"
#include "read/file_bytes.h"

namespace pcl_copydetect::tools {
namespace {

namespace fs = std::filesystem;

struct Made {
  std::string rows;
  std::vector<std::string> failures;
  std::size_t count = 0;
};

std::string cellOf(const fs::path& path) {
  return '"' + boost::replace_all_copy(path.string(), "\"", "\"\"") + '"';
}

std::string cellOf(const Eigen::Affine3d& transform) {
  return fmt::to_string(fmt::join(toJson(transform).get<std::vector<double>>(), " "));
}

/// A model's seeds come from its content, so that adding models to the folder changes no other copy.
Made attackOne(const std::string& file, const fs::path& folder, const fs::path& output,
               const std::vector<Attack>& attacks, std::uint64_t seed) {
  const Geometry model = readGeometry(file);
  Made made;
  for (std::size_t i = 0; i < attacks.size(); ++i) {
    const std::string& name = attacks[i].name();
    const fs::path copy = fs::path(fmt::format("{:02}-{}", i + 1, name)) /
                          fs::path(file).lexically_relative(folder).concat(name == "scan" ? ".pcd" : ".ply");
    try {
      const std::uint64_t own_seed = scramble(seed + std::stoull(model.sha256.substr(0, 15), nullptr, 16)) + i;
      const Attacked attacked = withName(file, [&] { return attacks[i].applyWithTruth(model, own_seed); });
      fs::create_directories((output / copy).parent_path());
      writeGeometry(output / copy, attacked.geometry);
      made.rows +=
          fmt::format("{}\t{}\t{}{}\n", cellOf(copy),
                      cellOf(fs::relative(fs::absolute(file).parent_path(), output) / fs::path(file).filename()), name,
                      attacked.transform ? "\t" + cellOf(*attacked.transform) : "");
      ++made.count;
    } catch (const Error& error) {
      made.failures.emplace_back(error.what());
    }
  }
  return made;
}

std::size_t buildSet(const fs::path& folder, const fs::path& output, const std::vector<Attack>& attacks,
                     std::uint64_t seed) {
  require(!fs::exists(output) || (fs::is_directory(output) && fs::is_empty(output)),
          output.string() + ": must be a new or empty folder");
  const std::vector<FoundFile> files = findFiles({folder.string()}, complain);
  if (files.empty()) throw Error(folder.string() + ": holds no models");
  fs::create_directories(output);
  const bool scans = std::ranges::contains(attacks, "scan", &Attack::name);
  Made all{scans ? "query\tmodel\tattack\ttransform\n" : "query\tmodel\tattack\n", {}};
  const auto work = [&](std::size_t i) {
    return unlessDoubtful(files[i], [&] { return attackOne(files[i].path, folder, output, attacks, seed); })
        .value_or(Made());
  };
  const auto deliver = [&](std::size_t /*index*/, const Made& made) {
    all.rows += made.rows;
    all.count += made.count;
    std::for_each(made.failures.begin(), made.failures.end(), complain);
  };
  runBatch(files.size(), work, deliver, complain, showProgress("attacking"));
  replaceFile(output / "truth.tsv", all.rows);
  return all.count;
}

/// It has a true pose if one of the attacks is a scan, and no other moves the model.
Attacked inTurn(Geometry model, const std::vector<Attack>& attacks, std::uint64_t seed) {
  Attacked all{std::move(model), {}};
  for (std::size_t i = 0; i < attacks.size(); ++i) {
    Attacked next = attacks[i].applyWithTruth(all.geometry, scramble(seed) + i);
    all = {std::move(next.geometry), next.transform ? next.transform : all.transform};
  }
  if (std::ranges::count_if(attacks, std::not_fn(&Attack::keepsPlace)) > 1) all.transform.reset();
  return all;
}

}  // namespace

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
  try {
    for (const std::string& name : names) attacks.emplace_back(name);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
  std::size_t count = 1;
  std::optional<Eigen::Affine3d> truth;
  if (fs::is_directory(paths[0])) {
    count = buildSet(paths[0], paths[1], attacks.empty() ? hm25Attacks() : attacks, seed);
  } else {
    require(!attacks.empty(), "name at least one --attack");
    Geometry model = readGeometry(paths[0]);
    const Attacked attacked = withName(paths[0], [&] { return inTurn(std::move(model), attacks, seed); });
    writeGeometry(paths[1], attacked.geometry, {}, output.note());
    truth = attacked.transform;
  }
  Json result{{"output", paths[1]}, {"files", count}};
  if (truth) result["transform"] = toJson(*truth);
  json ? print(toLine(result))
       : show(fmt::format("{}: {} written{}", paths[1], count,
                          truth ? "; its transform to the model is " + cellOf(*truth) : ""));
  return kDone;
}

}  // namespace pcl_copydetect::tools
