#include <pcl_copydetect/batch.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/evaluation.h>
#include <pcl_copydetect/identify.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/paper.h>
#include <pcl_copydetect/shape_contexts.h>

#include <set>

#include "base/random.h"
#include "base/statistics.h"
#include "catalogue/store.h"
#include "jobs/files.h"
#include "jobs/lists.h"
#include "read/text.h"
#include "report/metrics.h"
#include "report/pose_error.h"

namespace pcl_copydetect {
namespace {

constexpr std::array<std::size_t, 3> kRanks{1, 2, 5};

/// What the paper's methods keep of a shape.
struct Sampled {
  Geometry points;
  ShapeContext context;
};

struct Model {
  std::string file, category;
  Sampled sampled;
};

struct Query {
  std::string file, attack, category;
  std::optional<std::size_t> model;
  /// From a scan to its model.
  std::optional<Eigen::Affine3d> transform{};
};

using Scores = std::map<std::string, std::vector<double>>;

/// What one method makes of a scan.
struct Retrieved {
  std::vector<std::size_t> ranking;
  std::optional<double> pose_error;
};

class Evaluator {
 public:
  Evaluator(const EvaluationJob& job, const Complaint& complain, const Progress& progress)
      : job_(job), complain_(complain), progress_(progress) {}

  Evaluation run() {
    const std::vector<ListRow> rows = readList(
        job_.truth_file, {kQueryHeadings, kModelHeadings, " attack kind edit ", " category class ", " transform "});
    loadModels(rows);
    std::vector<Query> copies, scans;
    for (const ListRow& row : rows) {
      const std::vector<std::string>& cells = row.cells;
      Query query{resolveListed(job_.truth_file, cells[0]), cells[2].empty() ? "unlabelled" : cells[2], cells[3],
                  std::nullopt};
      if (namesModel(row)) {
        const auto found = places_.find(identityOf(resolveListed(job_.truth_file, cells[1])));
        if (found == places_.end()) continue;  // it has been complained of
        query.model = found->second;
        if (query.category.empty()) query.category = models_[found->second].category;
      }
      const bool is_scan = job_.all_scans || query.attack == "scan";
      if (is_scan && query.model) query.transform = transformIn(row);
      (is_scan ? scans : copies).push_back(std::move(query));
    }
    return {copies.empty() ? std::vector<CopyFigures>() : copyFigures(copies),
            scans.empty() ? std::vector<RetrievalFigures>() : retrievalFigures(scans)};
  }

 private:
  static bool namesModel(const ListRow& row) { return !row.cells[1].empty() && row.cells[1] != "-"; }

  std::optional<Eigen::Affine3d> transformIn(const ListRow& row) const {
    const std::vector<double> numbers = numbersIn(row.cells[4]);
    // A list without headings may keep a note in this column.
    if (numbers.size() < 2) return std::nullopt;
    if (numbers.size() == 16) {
      const Eigen::Matrix4d matrix = Eigen::Matrix4d::Map(numbers.data()).transpose();
      if (matrix.row(3).isApprox(Eigen::RowVector4d::UnitW()) && matrix.determinant() != 0)
        return Eigen::Affine3d(matrix);
    }
    complain_(row.place + ": a transform is 16 numbers, row by row, that end in 0 0 0 1 and can be inverted");
    return std::nullopt;
  }

  bool wants(std::string_view method) const {
    return std::find(job_.methods.begin(), job_.methods.end(), method) != job_.methods.end();
  }

  Sampled sampled(const Geometry& geometry) const {
    Sampled result{{geometry.points, {}, {}, ""},
                   wants("usc") ? pooledShapeContext(geometry.points) : ShapeContext::Zero()};
    Random(0).shuffle(result.points.points);
    result.points.points.resize(std::min(geometry.points.size(), std::max(job_.points, job_.lr_points)));
    result.points.points.shrink_to_fit();
    return result;
  }

  void loadModels(const std::vector<ListRow>& rows) {
    std::vector<std::string> named;
    for (const ListRow& row : rows) {
      if (namesModel(row)) named.push_back(resolveListed(job_.truth_file, row.cells[1]));
    }
    for (const FoundFile& file : job_.models) {
      if (!file.doubtful) named.push_back(file.path);
    }
    const std::vector<FoundFile> files = findFiles(named, complain_);
    std::vector<Record> records;
    const auto work = [&](std::size_t i) {
      const Geometry geometry = readGeometry(files[i].path);
      return withName(files[i].path, [&] { return std::pair(Record("", geometry), sampled(geometry)); });
    };
    const auto deliver = [&](std::size_t i, std::pair<Record, Sampled> loaded) {
      loaded.first.model.name = std::to_string(models_.size());
      places_[identityOf(files[i].path)] = models_.size();
      models_.push_back({files[i].path,
                         std::filesystem::absolute(files[i].path).lexically_normal().parent_path().filename(),
                         std::move(loaded.second)});
      records.push_back(std::move(loaded.first));
    };
    runBatch(files.size(), work, deliver, complain_, progress_);
    if (models_.empty()) throw Error(job_.truth_file + ": names no model that can be read");
    Store::of(catalogue_).save(records);
  }

  /// Distances are negated, so that higher is likelier throughout.
  Scores scoresFor(const Geometry& geometry) const {
    Scores scores;
    if (wants("default")) {
      std::vector<double>& own = scores["default"] = std::vector<double>(models_.size());
      for (const Hit& hit : catalogue_.search(geometry)) own[std::stoul(hit.model)] = hit.score;
    }
    const Sampled query = sampled(geometry);
    PaperOptions streamed, small;
    std::tie(streamed.most_points, streamed.segment_points, small.most_points) =
        std::tuple(job_.points, 0, job_.lr_points);
    for (const Model& model : models_) {
      if (wants("kurt") || wants("corr")) {
        const PaperMeasures measures = measureByPaper(model.sampled.points, query.points, streamed);
        scores["kurt"].push_back(measures.kurt_share);
        scores["corr"].push_back(measures.corr);
      }
      if (wants("lr")) scores["lr"].push_back(-measureByPaper(model.sampled.points, query.points, small).lr);
      if (wants("usc")) scores["usc"].push_back(-(model.sampled.context - query.context).norm());
    }
    return scores;
  }

  template <typename Work, typename Deliver>
  void forEach(const std::vector<Query>& queries, const Work& work, const Deliver& deliver) const {
    const auto read_and_work = [&](std::size_t i) {
      const Geometry geometry = readGeometry(queries[i].file);
      return withName(queries[i].file, [&] { return work(queries[i], geometry); });
    };
    runBatch(
        queries.size(), read_and_work, [&](std::size_t i, const auto& result) { deliver(queries[i], result); },
        complain_, progress_);
  }

  std::vector<CopyFigures> copyFigures(const std::vector<Query>& queries) const {
    std::map<std::string, std::map<std::string, TopRates>> rates;
    std::map<std::string, std::array<std::vector<double>, 2>> samples;
    forEach(
        queries, [&](const Query& /*query*/, const Geometry& geometry) { return scoresFor(geometry); },
        [&](const Query& query, const Scores& scores) {
          for (const auto& [method, own] : scores) {
            for (std::size_t i = 0; i < own.size(); ++i) samples[method][query.model == i ? 0 : 1].push_back(own[i]);
            if (!query.model) continue;
            for (const std::string& attack : std::set<std::string>{query.attack, "all"}) {
              TopRates& rate = rates[method][attack];
              ++rate.queries;
              // The default method ranks only what it finds.
              if (method == "default" && own[*query.model] == 0) continue;
              for (std::size_t k = 0; k < kRanks.size(); ++k) rate.top[k] += chanceInTop(own, *query.model, kRanks[k]);
            }
          }
        });
    std::vector<CopyFigures> figures;
    for (const std::string& method : job_.methods) {
      if (samples.count(method) == 0) continue;
      for (auto& [attack, rate] : rates[method]) {
        for (double& share : rate.top) share /= static_cast<double>(rate.queries);
      }
      figures.push_back({method, rates[method], separate(samples[method][0], samples[method][1])});
      if (method == "lr" || method == "usc") undoNegation(figures.back().separation);
    }
    return figures;
  }

  static void undoNegation(Separation& separation) {
    separation.threshold = 0 - separation.threshold;
    for (Curve* curve : {&separation.true_rate, &separation.false_rate}) {
      for (auto& point : curve->points) point[0] = 0 - point[0];
    }
  }

  Retrieved retrieved(const Query& query, const std::vector<Candidate>& candidates) const {
    Retrieved found;
    for (const Candidate& candidate : candidates) found.ranking.push_back(std::stoul(candidate.model));
    if (!query.transform || candidates.empty()) return found;
    const Candidate& first = candidates[0];
    found.pose_error = query.model == found.ranking[0] && first.pose
                           ? poseError(catalogue_.geometry(first.model), first.pose->transform, *query.transform)
                           : INFINITY;
    return found;
  }

  static PoseFigures poseFigures(const std::vector<double>& errors) {
    const auto right = std::ranges::count_if(errors, [](double error) { return error < kRightPose; });
    return {.queries = errors.size(),
            .right = static_cast<double>(right) / std::max(1.0, static_cast<double>(errors.size())),
            .median_error = quantile(errors, 0.5)};
  }

  std::vector<RetrievalFigures> retrievalFigures(const std::vector<Query>& queries) const {
    const std::map<std::string, ScanMethod> methods{
        {"default", ScanMethod::kDefault}, {"rtf", ScanMethod::kRtf}, {"rtf-unary", ScanMethod::kRtfUnary}};
    const bool has_categories =
        std::any_of(models_.begin(), models_.end(), [&](const Model& m) { return m.category != models_[0].category; });
    const Identifier identifier(catalogue_, progress_);
    const auto rankings = [&](const Query& query, const Geometry& scan) {
      std::map<std::string, Retrieved> ranked;
      for (const auto& [name, method] : methods) {
        if (!wants(name)) continue;
        ranked[name] = retrieved(query, identifier.identify(scan, {models_.size(), std::nullopt, method}));
      }
      return ranked;
    };
    std::map<std::string, RetrievalFigures> sums;
    std::map<std::string, std::vector<double>> pose_errors;
    forEach(queries, rankings, [&](const Query& query, const std::map<std::string, Retrieved>& ranked) {
      for (const auto& [method, found] : ranked) {
        if (found.pose_error) pose_errors[method].push_back(*found.pose_error);
        std::vector<bool> relevant;
        for (const std::size_t model : found.ranking) {
          relevant.push_back(has_categories ? models_[model].category == query.category : query.model == model);
        }
        if (std::find(relevant.begin(), relevant.end(), true) == relevant.end()) continue;
        const RankingQuality own = qualityOf(relevant);
        RetrievalFigures& mean = sums[method];
        const auto blend = [share = 1 / static_cast<double>(++mean.queries)](double& into, double value) {
          into += share * (value - into);
        };
        mean.method = method;
        blend(mean.quality.average_precision, own.average_precision);
        blend(mean.quality.ndcg, own.ndcg);
        for (std::size_t i = 0; i < own.precisions.size(); ++i) blend(mean.quality.precisions[i], own.precisions[i]);
      }
    });
    std::vector<RetrievalFigures> figures;
    figures.reserve(sums.size());
    for (const auto& [method, mean] : sums) figures.emplace_back(mean).poses = poseFigures(pose_errors[method]);
    return figures;
  }

  const EvaluationJob& job_;
  const Complaint& complain_;
  const Progress& progress_;
  Catalogue catalogue_;
  std::vector<Model> models_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> places_;
};

}  // namespace

std::vector<std::string> evaluationMethods() {
  return {"default", "lr", "kurt", "corr", "usc", "rtf", "rtf-unary"};
}

Evaluation evaluate(const EvaluationJob& job, const Complaint& complain, const Progress& progress) {
  for (const std::string& method : job.methods) {
    if (!std::ranges::contains(evaluationMethods(), method)) throw Error("there is no method '" + method + "'");
  }
  if (std::min(job.points, job.lr_points) < 4) throw Error("the paper's measures need at least 4 points of each shape");
  return Evaluator(job, complain, progress).run();
}

}  // namespace pcl_copydetect
