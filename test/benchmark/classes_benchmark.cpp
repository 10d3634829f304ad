#include <omp.h>  // PCL 1.15 expects it from Eigen, which leaves it out under EIGEN_DONT_PARALLELIZE
#include <pcl/features/normal_3d.h>
#include <pcl/features/spin_image.h>
#include <pcl/features/usc.h>
#include <pcl_copydetect/coherent_point_drift.h>
#include <pcl_copydetect/copy_similarity_estimation.h>
#include <pcl_copydetect/hem_downsample.h>
#include <pcl_copydetect/regression_tree_field_retriever.h>
#include <pcl_copydetect/scale_invariant_spin_image.h>
#include <pcl_copydetect/unique_shape_context.h>

#include "benchmark/timing.h"
#include "support/naive_cpd.h"
#include "support/pcl_clouds.h"

namespace pcl_copydetect {
namespace {

using benchmark::State, pcl::PointXYZ;

Geometry stoneCloud(std::int64_t count, std::uint64_t seed = 1) {
  return cloudOf(samples::stone(7), count, seed, 0.002);
}

Geometry turnedCloud(std::int64_t count) {
  return transformed(stoneCloud(count, 2),
                     Eigen::AngleAxisd(0.5, Eigen::Vector3d::UnitX()) * Eigen::Affine3d(Eigen::Scaling(1.3)));
}

void cpd(State& state) {
  CoherentPointDrift<PointXYZ, PointXYZ> registration;
  registration.setInputSource(toCloud<PointXYZ>(stoneCloud(state.range())));
  registration.setInputTarget(toCloud<PointXYZ>(turnedCloud(state.range())));
  pcl::PointCloud<PointXYZ> output;
  const double ours = timeAs(state, [&] { registration.align(output); });
  if (state.range() > 500) return;
  NaiveCpd naive(stoneCloud(state.range()).points, turnedCloud(state.range()).points, 0.1);
  state.counters["x_40_textbook_steps"] = 40 * secondsOf([&] { naive.step(); }) / ours;
}
TIMED(cpd, "CoherentPointDrift")->Arg(500)->Arg(35'000)->Arg(350'000);

/// The first step, in which every pair counts, against the rate of exp alone.
void expectationStep(State& state) {
  const Cloud source = stoneCloud(20'000).points, target = turnedCloud(20'000).points;
  CpdOptions options;
  std::tie(options.accelerate, options.max_iterations) = std::pair(false, 1);
  const double rate = 4e8 / timeAs(state, [&] { alignByCpd(source, target, options); });
  const Eigen::ArrayXf in = Eigen::ArrayXf::LinSpaced(2000, -9, 0);
  Eigen::ArrayXf out = in;
  const double exp_rate = 2e7 / secondsOf([&] {
                            for (int i = 0; i < 10'000; ++i) benchmark::DoNotOptimize(out = in.exp());
                          });
  state.counters["pairs_a_second"] = rate;
  state.counters["x_eigen_exp_on_one_core"] = rate / exp_rate;
}
TIMED(expectationStep, "ExpectationStep");

void similarity(State& state) {
  CopySimilarityEstimation<PointXYZ> estimation;
  estimation.setInputTarget(samples::stone(7));
  const auto cloud = toCloud<PointXYZ>(turnedCloud(state.range()));
  timeAs(state, [&] {
    estimation.setInputSource(cloud);
    estimation.compute();
  });
}
TIMED(similarity, "CopySimilarityEstimation")->Arg(5000)->Arg(500'000);

/// The argument is the noise in thousandths of the radius.
void paperMeasures(State& state) {
  const Geometry model = meshOfSize(70'000);
  const Geometry query = attacked(model, {"noise-" + std::to_string(static_cast<double>(state.range()) / 10)});
  timeAs(state, [&] { measureByPaper(model, query); });
}
TIMED(paperMeasures, "PaperMeasuresOn35000Points")->Arg(5);
TIMED(paperMeasures, "Large/PaperMeasuresOn35000Points")->Arg(50);

void hemFilter(State& state) {
  HemDownsample<PointXYZ> filter;
  filter.setInputCloud(toCloud<PointXYZ>(stoneCloud(state.range())));
  pcl::PointCloud<PointXYZ> output;
  timeAs(state, [&] { filter.filter(output); });
}
TIMED(hemFilter, "HemDownsample")->Arg(35'000)->Arg(350'000);

/// The second argument is the support in hundredths of the radius. PCL's normals are not counted.
void spinImageFeature(State& state) {
  const auto cloud = toCloud<PointXYZ>(stoneCloud(state.range(0)));
  const double radius = static_cast<double>(state.range(1)) / 100;
  ScaleInvariantSpinImageEstimation<PointXYZ> ours;
  ours.setInputCloud(cloud);
  ours.setRadiusSearch(radius);
  pcl::PointCloud<SisiSignature128> images;
  const double seconds = timeAs(state, [&] { ours.compute(images); });

  const auto normals = std::make_shared<pcl::PointCloud<pcl::Normal>>();
  pcl::NormalEstimation<PointXYZ, pcl::Normal> normal_estimation;
  normal_estimation.setInputCloud(cloud);
  normal_estimation.setKSearch(12);
  normal_estimation.compute(*normals);
  pcl::SpinImageEstimation<PointXYZ, pcl::Normal, pcl::Histogram<153>> theirs;
  theirs.setInputCloud(cloud);
  theirs.setInputNormals(normals);
  theirs.setRadiusSearch(radius);
  pcl::PointCloud<pcl::Histogram<153>> histograms;
  state.counters["x_pcl"] = secondsOf([&] { theirs.compute(histograms); }) / seconds;
}
TIMED(spinImageFeature, "ScaleInvariantSpinImage")->Args({1000, 200})->Args({5000, 200})->Args({20'000, 20});

void shapeContextFeature(State& state) {
  const auto cloud = toCloud<PointXYZ>(stoneCloud(state.range(0)));
  const double radius = static_cast<double>(state.range(1)) / 100;
  pcl::PointCloud<pcl::UniqueShapeContext1960> contexts;
  const auto compute = [&](auto estimation) {
    estimation.setInputCloud(cloud);
    estimation.setRadiusSearch(radius);
    estimation.setMinimalRadius(radius / 10);
    estimation.setPointDensityRadius(radius / 5);
    estimation.setLocalRadius(radius);
    estimation.compute(contexts);
  };
  const double seconds = timeAs(state, [&] { compute(UniqueShapeContextEstimation<PointXYZ>()); });
  state.counters["x_pcl"] = secondsOf([&] { compute(pcl::UniqueShapeContext<PointXYZ>()); }) / seconds;
}
TIMED(shapeContextFeature, "UniqueShapeContext")->Args({20'000, 7})->Args({20'000, 20});

void retriever(State& state) {
  RegressionTreeFieldRetriever<PointXYZ> retriever;
  for (std::int64_t i = 0; i < state.range(); ++i) retriever.add(std::to_string(i), modelNumber(i));
  state.counters["training_ms_a_model"] =
      1000 * secondsOf([&] { retriever.train(); }) / static_cast<double>(state.range());
  const auto scan = toCloud<PointXYZ>(attacked(modelNumber(3), {"scan"}));
  timeAs(state, [&] { retriever.query(*scan); });
}
TIMED(retriever, "RegressionTreeFieldRetriever")->Arg(100);

}  // namespace
}  // namespace pcl_copydetect
