#include <fmt/format.h>
#include <pcl_copydetect/cpd.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/json.h>

#include <chrono>
#include <map>

#include "common/command_line.h"
#include "common/output.h"
#include "common/output_file.h"

namespace pcl_copydetect::tools {
namespace {

int alignFiles(const Arguments& arguments) {
  CommandLine line(
      "pcl_cpd SOURCE TARGET OUTPUT [options]",
      "Moves SOURCE onto TARGET by Coherent Point Drift, and saves it as OUTPUT. It finds poses within about\n"
      "60 degrees of its start; `pcl_copydetect compare --aligned` finds any pose. The rigid model, which\n"
      "includes a scale, also copes with clouds that overlap only in part.",
      "pcl_cpd scan.pcd model.ply aligned.pcd -scale 1");
  CpdOptions options;
  double scale = 0;
  std::string guess_text, model = "rigid";
  bool json = false;
  line.option("model", "M", model, "rigid (the default), affine or nonrigid");
  line.option("beta", "B", options.beta, "nonrigid: how far a displacement reaches, in SOURCE's radius (default 2)");
  line.option("lambda", "L", options.lambda, "nonrigid: the weight of smoothness (default 2)");
  line.option("outliers", "W", options.outlier_weight, "the share of TARGET expected to be outliers (default 0.1)");
  line.option("scale", "S", scale, "fix the scale from SOURCE to TARGET");
  line.option("min-scale", "S", options.min_scale, "the least scale");
  line.option("max-scale", "S", options.max_scale, "the greatest scale");
  line.option("guess", "M", guess_text, "a transform to start from: 16 numbers with commas, row by row");
  line.option("iterations", "N", options.max_iterations, "the most iterations (default 300)");
  line.flag("json", json, "write the result as JSON");
  OutputFile output(line, "pcl_cpd");
  const Arguments files = line.parse(arguments, 3, 3);
  output.check(files[2], {files[0], files[1]});
  const std::map<std::string, CpdModel> models{
      {"rigid", CpdModel::kRigid}, {"affine", CpdModel::kAffine}, {"nonrigid", CpdModel::kNonrigid}};
  require(models.count(model) > 0, "--model must be rigid, affine or nonrigid");
  options.model = models.at(model);
  require(model == "nonrigid" || !(line.given("beta") || line.given("lambda")),
          "--beta and --lambda need --model nonrigid");
  require(options.beta > 0 && options.lambda > 0, "--beta and --lambda must be positive");
  require(model == "rigid" || !(line.given("scale") || line.given("min-scale") || line.given("max-scale")),
          "a scale needs --model rigid");
  if (line.given("min-scale") && !line.given("max-scale")) options.max_scale = std::numeric_limits<float>::max();
  if (line.given("scale")) options.min_scale = options.max_scale = scale;
  require(options.outlier_weight >= 0 && options.outlier_weight < 1, "--outliers must be from 0 to below 1");
  require(options.max_iterations > 0, "--iterations must be positive");
  require(!(line.given("scale") || line.given("min-scale") || line.given("max-scale")) ||
              (options.min_scale >= 0 && options.max_scale > 0 && options.min_scale <= options.max_scale &&
               std::isfinite(options.max_scale)),
          "a scale must be positive, and --min-scale must not exceed --max-scale");
  if (line.given("guess")) {
    const Json numbers = Json::parse("[" + guess_text + "]", nullptr, false);
    require(numbers.size() == 16 && std::all_of(numbers.begin(), numbers.end(), std::mem_fn(&Json::is_number)),
            "--guess takes 16 numbers with commas between them");
    options.guess = Eigen::Affine3d(Eigen::Matrix4d(numbers.get<std::vector<double>>().data()).transpose());
  }

  const Geometry source = readGeometry(files[0]);
  const Geometry target = readGeometry(files[1]);
  const auto start = std::chrono::steady_clock::now();
  const CpdResult result = alignByCpd(source.points, target.points, options);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  Geometry moved = transformed(source, result.transform);
  if (options.model == CpdModel::kNonrigid)
    std::tie(moved.points, moved.loose_points) =
        std::pair(result.apply(source.points), result.apply(source.loose_points));
  writeGeometry(files[2], moved, {}, output.note());

  if (json) {
    print(toLine({{"model", model},
                  {"transform", toJson(result.transform)},
                  {"iterations", result.iterations},
                  {"seconds", seconds},
                  {"scale", result.scale},
                  {"sigma", result.sigma},
                  {"stop", toString(result.stop)}}));
    return kDone;
  }
  show(fmt::format("{} after {} iterations in {:.3f} s; scale {:.6g}, sigma {:.3g}", toString(result.stop),
                   result.iterations, seconds, result.scale, result.sigma));
  if (options.model == CpdModel::kNonrigid) return kDone;
  for (const auto row : result.transform.matrix().rowwise()) {
    show(fmt::format("{:18.10g}{:18.10g}{:18.10g}{:18.10g}", row[0], row[1], row[2], row[3]));
  }
  return kDone;
}

}  // namespace
}  // namespace pcl_copydetect::tools

int main(int argc, char** argv) {
  return pcl_copydetect::tools::runMain(argc, argv, pcl_copydetect::tools::alignFiles);
}
