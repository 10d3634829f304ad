#include <fmt/format.h>
#include <fmt/ranges.h>
#include <pcl_copydetect/attack.h>
#include <pcl_copydetect/batch.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/json.h>

#include <boost/algorithm/string/replace.hpp>

#include "base/random.h"

namespace pcl_copydetect {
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

}  // namespace

std::size_t writeAttackSet(const AttackSet& set, const Complaint& complain, const Progress& progress) {
  const auto& [folder, output, attacks, seed] = set;
  if (fs::exists(output) && !(fs::is_directory(output) && fs::is_empty(output)))
    throw std::invalid_argument(output.string() + ": must be a new or empty folder");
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
  runBatch(files.size(), work, deliver, complain, progress);
  replaceFile(output / "truth.tsv", all.rows);
  return all.count;
}

}  // namespace pcl_copydetect
