#include "common/paper_options.h"

#include <fmt/format.h>
#include <pcl_copydetect/files.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/paper_pictures.h>

namespace pcl_copydetect::tools {

PaperChoice::PaperChoice(CommandLine& line) {
  line.option("method", "NAME", method_name_, "default, or paper: CPD on the vertices, judged by LR and CORR");
  line.flag("measures", measures_, "add the paper's LR, KURT and CORR to the default method's result");
  line.option("downsample", "HOW", downsampling_, "for the measures: none, random or hem");
  line.option("rate", "SHARE", options_.rate, "the share that random downsampling keeps (default 0.05)");
  line.option("levels", "N", options_.hem.levels, "HEM's levels (default 3)");
  line.option("alpha", "A", options_.hem.alpha, "HEM's merging bound (default 4)");
  line.option("segment", "T", segment_, "the points in each of LR's slices (default 3000)");
  line.option("draw", "PREFIX", prefix_, "draw P and its low-rank part as PREFIX-p.png and PREFIX-low-rank.png");
}

void PaperChoice::check(const CommandLine& line) {
  require(method_name_ == "default" || method_name_ == "paper", "--method must be default or paper");
  method_ = method_name_ == "paper" ? CompareMethod::kPaper
            : measures_             ? CompareMethod::kDefaultWithMeasures
                                    : CompareMethod::kDefault;
  for (const char* name : {"downsample", "rate", "levels", "alpha", "segment"}) {
    require(!line.given(name) || method_ != CompareMethod::kDefault,
            fmt::format("--{} needs --method paper or --measures", name));
  }
  if (!line.given("downsample") && line.given("rate")) downsampling_ = "random";
  if (!line.given("downsample") && (line.given("levels") || line.given("alpha"))) downsampling_ = "hem";
  require(downsampling_ == "none" || downsampling_ == "random" || downsampling_ == "hem",
          "--downsample must be none, random or hem");
  options_.downsampling = downsampling_ == "none"  ? Downsampling::kNone
                          : downsampling_ == "hem" ? Downsampling::kHem
                                                   : Downsampling::kRandom;
  require(options_.rate > 0 && options_.rate <= 1, "--rate must be above 0 and at most 1");
  require(options_.hem.levels >= 0 && options_.hem.levels <= 100 && options_.hem.alpha > 0,
          "--levels must be 0 to 100, and --alpha positive");
  require(segment_ >= 10 && segment_ <= 20'000, "--segment must be 10 to 20000");
  options_.segment_points = segment_;
}

std::string PaperChoice::summaryOf(const Comparison& result) const {
  if (method_ != CompareMethod::kPaper) return pcl_copydetect::describe(result);
  return fmt::format("{} by the paper's thresholds, CORR >= {} and LR <= {}", toString(result.verdict), kLeastCorr,
                     kMostLr);
}

std::vector<std::string> PaperChoice::columns() const {
  if (method_ == CompareMethod::kDefault) return {};
  return {"lr", "kurt", "corr", "downsampling"};
}

std::vector<std::string> PaperChoice::cellsOf(const Comparison& result) {
  if (!result.measures) return {};
  const PaperMeasures& m = *result.measures;
  return {fmt::format("{:.6g}", m.lr), fmt::format("{:.6g}", m.kurt), fmt::format("{:.6g}", m.corr),
          std::string(toString(m.downsampling))};
}

void PaperChoice::draw(const FoundFile& model, const FoundFile& query, const Comparison& result) const {
  if (prefix_.empty()) return;
  const PaperPictures pictures = picturesOf(paperMatrices(readFound(model), readFound(query), result.transform));
  replaceFile(prefix_ + "-p.png", pictures.p);
  replaceFile(prefix_ + "-low-rank.png", pictures.low_rank);
}

std::string describe(const PaperMeasures& m) {
  const std::string how =
      m.downsampling == Downsampling::kNone ? "all" : fmt::format("downsampled ({}) to", toString(m.downsampling));
  return fmt::format(
      "LR {:.3g} (times M: {:.3g}), KURT {:.1f} ({:.1f}% of its maximum), CORR {:.5f}; {} {} and {} points", m.lr,
      m.lr_times_m, m.kurt, 100 * m.kurt_share, m.corr, how, m.model_points, m.query_points);
}

}  // namespace pcl_copydetect::tools
