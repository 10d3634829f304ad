#include <omp.h>  // PCL 1.15 expects it from Eigen, which leaves it out under EIGEN_DONT_PARALLELIZE
#include <pcl/features/shot_lrf.h>
#include <pcl/features/usc.h>
#include <pcl/io/pcd_io.h>
#include <pcl/registration/correspondence_estimation.h>
#include <pcl_copydetect/coherent_point_drift.h>
#include <pcl_copydetect/copy_similarity_estimation.h>
#include <pcl_copydetect/descriptor_file.h>
#include <pcl_copydetect/hem_downsample.h>
#include <pcl_copydetect/regression_tree_field_retriever.h>
#include <pcl_copydetect/scale_invariant_spin_image.h>
#include <pcl_copydetect/surface_inspection.h>
#include <pcl_copydetect/unique_shape_context.h>

#include "support/block.h"
#include "support/pcl_clouds.h"

namespace pcl_copydetect {
namespace {

using PclClasses = InFolder;
using pcl::PointNormal, pcl::PointXYZ;
using Contexts = pcl::PointCloud<pcl::UniqueShapeContext1960>;

pcl::IndicesPtr indicesFrom(std::size_t first, std::size_t end, std::size_t step = 1) {
  auto indices = std::make_shared<pcl::Indices>();
  for (std::size_t i = first; i < end; i += step) indices->push_back(static_cast<pcl::index_t>(i));
  return indices;
}

/// The share of places on one side of a stone whose descriptor in a scan is nearest to their own in the whole.
template <typename Descriptor, typename Estimation>
double shareMatchedInAScan(Estimation estimation) {
  const Geometry stone = samples::stone(2), whole = cloudOf(stone, 8000, 1);
  const auto is_hidden = [](const Eigen::Vector3d& point) { return point.z() < 0; };
  Geometry places = cloudOf(stone, 400, 2), scan = cloudOf(stone, 30'000, 3, 0.002);
  Geometry seen = places;
  std::erase_if(seen.points, is_hidden);
  std::erase_if(scan.points, is_hidden);
  for (int i = 0; i < 300; ++i) scan.points.emplace_back(0.01 * i, 0, -9);  // some background
  const auto describe = [&](const Geometry& at, const Geometry& surface) {
    auto descriptors = std::make_shared<pcl::PointCloud<Descriptor>>();
    estimation.setInputCloud(toCloud<PointXYZ>(at));
    estimation.setSearchSurface(toCloud<PointXYZ>(surface));
    estimation.compute(*descriptors);
    return descriptors;
  };
  pcl::registration::CorrespondenceEstimation<Descriptor, Descriptor> matcher;
  matcher.setInputTarget(describe(places, whole));
  matcher.setInputSource(describe(transformed(seen, randomPose(1)), transformed(scan, randomPose(1))));
  pcl::Correspondences pairs;
  matcher.determineCorrespondences(pairs);
  const auto is_right = [&](const pcl::Correspondence& pair) {
    return (seen.points[pair.index_query] - places.points[pair.index_match]).norm() < 0.1;
  };
  return static_cast<double>(std::ranges::count_if(pairs, is_right)) / static_cast<double>(seen.points.size());
}

TEST_F(PclClasses, CpdWorksThroughTheRegistrationInterface) {
  const Eigen::Affine3d move = Eigen::AngleAxisd(2.5, Eigen::Vector3d::UnitZ()) * Eigen::Affine3d(Eigen::Scaling(2.0));
  const Geometry points = cloudOf(samples::stone(1), 800, 1);
  const auto source = toCloud<PointNormal>(points);
  for (PointNormal& point : *source) point.getNormalVector3fMap() = Eigen::Vector3f::UnitX();
  (*source)[2].x = NAN;

  CoherentPointDrift<PointNormal, PointNormal> cpd;
  pcl::Registration<PointNormal, PointNormal>& registration = cpd;
  registration.setInputSource(source);
  registration.setInputTarget(toCloud<PointNormal>(transformed(points, move)));
  registration.setIndices(indicesFrom(1, 800));
  pcl::PointCloud<PointNormal> output;
  registration.align(output, Eigen::Affine3f(Eigen::AngleAxisf(2.3F, Eigen::Vector3f::UnitZ())).matrix());

  EXPECT_TRUE(registration.hasConverged());
  EXPECT_TRUE(registration.getFinalTransformation().isApprox(move.matrix().cast<float>(), 1e-4F));
  EXPECT_LT(registration.getFitnessScore(), 1e-8);
  ASSERT_EQ(output.size(), 799);
  EXPECT_TRUE(output[0].getNormalVector3fMap().isApprox(move.linear().col(0).cast<float>() / 2, 1e-4F));
  EXPECT_EQ(cpd.getCorrespondences().size(), 798);
  for (const pcl::Correspondence& pair : cpd.getCorrespondences()) EXPECT_EQ(pair.index_query, pair.index_match);
  EXPECT_NEAR(cpd.getProbabilities().coeff(4, 5), 1, 1e-3);
  EXPECT_THROW(registration.setInputSource(std::make_shared<pcl::PointCloud<PointNormal>>()), Error);
}

TEST_F(PclClasses, SpinImagesWorkInKdTreesAndPcdFiles) {
  const auto cloud = toCloud<PointXYZ>(cloudOf(samples::stone(1), 500, 1));
  (*cloud)[3].z = NAN;
  ScaleInvariantSpinImageEstimation<PointXYZ> estimation;
  estimation.setInputCloud(cloud);
  pcl::PointCloud<SisiSignature128> images;
  estimation.compute(images);
  EXPECT_FALSE(images.is_dense);
  EXPECT_TRUE(std::isnan(images.at(3).histogram[0]));

  const auto loaded = std::make_shared<pcl::PointCloud<SisiSignature128>>();
  ASSERT_EQ(pcl::io::savePCDFileBinary("a.pcd", images), 0);
  ASSERT_EQ(pcl::io::loadPCDFile("a.pcd", *loaded), 0);
  pcl::search::KdTree<SisiSignature128> tree;
  tree.setInputCloud(loaded);
  pcl::Indices found(1);
  std::vector<float> distances(1);
  for (int i = 10; i < 500; i += 50) {
    tree.nearestKSearch(images[i], 1, found, distances);
    EXPECT_EQ(found[0], i);
  }
}

TEST_F(PclClasses, ShapeContextsAgreeWithPcls) {
  const auto cloud = toCloud<PointXYZ>(cloudOf(samples::stone(1), 1500, 1));
  const auto frames = std::make_shared<pcl::PointCloud<pcl::ReferenceFrame>>();
  pcl::SHOTLocalReferenceFrameEstimation<PointXYZ> framer;
  framer.setInputCloud(cloud);
  framer.setRadiusSearch(0.4);
  framer.compute(*frames);
  const auto compute = [&](auto estimation, bool with_frames) {
    estimation.setInputCloud(cloud);
    estimation.setRadiusSearch(0.5);
    estimation.setMinimalRadius(0.04);
    estimation.setPointDensityRadius(0.12);
    estimation.setLocalRadius(0.4);
    if (with_frames) estimation.setInputReferenceFrames(frames);
    pcl::PointCloud<pcl::UniqueShapeContext1960> contexts;
    estimation.compute(contexts);
    return contexts;
  };
  const auto theirs = compute(pcl::UniqueShapeContext<PointXYZ>(), true);
  for (const bool with_frames : {true, false}) {
    const auto ours = compute(UniqueShapeContextEstimation<PointXYZ>(), with_frames);
    int equal = 0;
    for (std::size_t i = 0; i < ours.size(); ++i) {
      // About one frame in ten has a tied vote on an axis's sign.
      ASSERT_TRUE(Eigen::Matrix3f(ours[i].rf).isApprox(Eigen::Matrix3f(theirs[i].rf), 1e-5F)) << i;
      equal += ShapeContext(ours[i].descriptor).isApprox(ShapeContext(theirs[i].descriptor), 1e-4F) ? 1 : 0;
    }
    EXPECT_GE(equal, 1495);  // a neighbour on the edge of a bin can fall either way
  }
}

TEST_F(PclClasses, ShapeContextsPoolWithThePapersRadii) {
  const Geometry points = cloudOf(samples::stone(1), 300, 1);
  double twentieth = 0;
  for (const Eigen::Vector3d& point : points.points) {
    std::vector<double> distances;
    for (const Eigen::Vector3d& other : points.points) distances.push_back((other - point).norm());
    std::sort(distances.begin(), distances.end());
    twentieth += distances[20] / 300;
  }
  UniqueShapeContextEstimation<PointXYZ> estimation;
  estimation.setInputCloud(toCloud<PointXYZ>(points));
  estimation.setIndices(indicesFrom(0, 300, 3));
  const ShapeContext by_default = estimation.computePooled();
  estimation.setRadii({.support = twentieth, .frame = twentieth});
  Contexts contexts;
  estimation.compute(contexts);
  ShapeContext pooled = ShapeContext::Zero();
  for (const auto& context : contexts) pooled = pooled.cwiseMax(ShapeContext(context.descriptor));
  EXPECT_TRUE(by_default.isApprox(pooled, 1e-4F));
}

TEST_F(PclClasses, DefaultRadiiAreSharesOfTheSpanAndCanBePassedOn) {
  // Of the pairs of points on a unit sphere, a share of d^2 / 4 is within d.
  const double span = 2 * std::sqrt(0.98);
  const auto ball = toCloud<PointXYZ>(cloudOf(samples::ball(48), 5000, 1));
  ScaleInvariantSpinImageEstimation<PointXYZ> spinner;
  spinner.setInputCloud(ball);
  spinner.setIndices(indicesFrom(0, 9));
  pcl::PointCloud<SisiSignature128> images;
  spinner.compute(images);
  EXPECT_NEAR(spinner.getRadius(), span / 4, 0.005);

  UniqueShapeContextEstimation<PointXYZ> first;
  first.setInputCloud(ball);
  first.setIndices(indicesFrom(0, 9));
  UniqueShapeContextEstimation<PointXYZ> second = first;
  Contexts chosen, given;
  first.compute(chosen);
  EXPECT_NEAR(first.getRadii().support, span / 3, 0.007);
  second.setRadii(first.getRadii());
  second.compute(given);
  EXPECT_EQ(ShapeContext(given.at(8).descriptor), ShapeContext(chosen.at(8).descriptor));

  first.setInputCloud(toCloud<PointXYZ>(cloudOf(samples::ball(48), 60, 1)));
  first.compute(chosen);
  EXPECT_TRUE(chosen.is_dense) << "a sparse cloud needs more than a third of its span";
}

TEST_F(PclClasses, DefaultDescriptorsMatchAScanToItsWhole) {
  // Chance is under 0.01. Many of the places are within a support of the scan's edge.
  EXPECT_GT(shareMatchedInAScan<SisiSignature128>(ScaleInvariantSpinImageEstimation<PointXYZ>()), 0.5);
  EXPECT_GT(shareMatchedInAScan<pcl::UniqueShapeContext1960>(UniqueShapeContextEstimation<PointXYZ>()), 0.18);
}

TEST_F(PclClasses, FeaturesDescribeTheirIndicesOnTheWholeSurface) {
  const auto check = [](auto estimation, auto all) {
    auto some = all;
    estimation.setInputCloud(toCloud<PointXYZ>(cloudOf(samples::stone(1), 400, 1)));
    estimation.compute(all);
    estimation.setIndices(indicesFrom(5, 400, 100));
    estimation.setNumberOfThreads(1);
    estimation.compute(some);
    ASSERT_EQ(some.size(), 4);
    const pcl::DefaultPointRepresentation<typename decltype(all)::PointType> representation;
    ASSERT_EQ(representation.getNumberOfDimensions(), all[0].descriptorSize());
    std::vector<float> expected(all[0].descriptorSize()), found = expected;
    representation.vectorize(all[205], expected);
    representation.vectorize(some[2], found);
    EXPECT_EQ(found, expected);
    estimation.setIndices(indicesFrom(399, 401));
    EXPECT_THAT(errorOf([&] { estimation.compute(some); }), HasSubstr("index 400 is outside"));
  };
  check(ScaleInvariantSpinImageEstimation<PointXYZ>(), pcl::PointCloud<SisiSignature128>());
  check(UniqueShapeContextEstimation<PointXYZ>(), Contexts());
}

TEST_F(PclClasses, IndicesPickAnObjectOutOfACloud) {
  const Geometry scan = attacked(samples::knot(1), {"scan"}), other = attacked(samples::stone(1), {"scan"});
  const auto both = toCloud<PointXYZ>(joined(other, scan));
  const auto picked = std::make_shared<pcl::PointIndices>();
  picked->indices = *indicesFrom(other.points.size(), both->size());

  RegressionTreeFieldRetriever<PointXYZ> retriever;
  retriever.add("stone", samples::stone(1));
  retriever.add("knot", samples::knot(1));
  const double alone = retriever.query(*toCloud<PointXYZ>(scan)).at(0).score;
  retriever.setIndices(picked);
  EXPECT_EQ(retriever.query(*both).at(0).score, alone);
  retriever.setIndices(indicesFrom(0, other.points.size()));
  EXPECT_EQ(retriever.query(*both).at(0).model, "stone");

  HemDownsample<PointXYZ> filter;
  filter.setInputCloud(both);
  filter.setIndices(picked);
  pcl::PointCloud<PointXYZ> fewer;
  filter.filter(fewer);
  EXPECT_NEAR(std::accumulate(filter.getWeights().begin(), filter.getWeights().end(), 0.0), scan.points.size(), 1e-6);

  CopySimilarityEstimation<PointXYZ> similarity;
  similarity.setInputTarget(samples::stone(1));
  similarity.setInputSource(
      toCloud<PointXYZ>(joined(cloudOf(samples::knot(1), 2000, 1), cloudOf(samples::stone(1), 2000, 1))));
  similarity.setIndices(indicesFrom(2000, 4000));
  EXPECT_GT(similarity.compute().query_coverage, 0.98);
  similarity.setIndices(indicesFrom(0, 2000));
  EXPECT_EQ(similarity.compute().verdict, Verdict::kDifferent);
  similarity.setIndices(indicesFrom(0, 4001));
  EXPECT_THROW(similarity.compute(), Error);
  similarity.setInputSource(samples::stone(1));
  EXPECT_THAT(errorOf([&] { similarity.compute(); }), HasSubstr("is a mesh"));
  similarity.setIndices(nullptr);
  EXPECT_EQ(similarity.compute().verdict, Verdict::kCopy);
}

TEST_F(PclClasses, InspectionPassesOverWhatTheIndicesLeaveOut) {
  const block::Bump boss{.height = 3};
  const Geometry frame = block::frame(block::camera(), 0, boss);
  const auto is_off_the_boss = [&](pcl::index_t i) {
    return (block::camera() * frame.points[i] - boss.centre).norm() > 1.5 * boss.radius;
  };
  const auto indices = indicesFrom(0, frame.points.size());
  std::erase_if(*indices, std::not_fn(is_off_the_boss));
  SurfaceInspection<PointXYZ> inspection;
  inspection.setInputTarget(block::model());
  inspection.setInputSource(toCloud<PointXYZ>(frame));
  inspection.setIndices(indices);
  inspection.setScale(1000);
  inspection.setTolerance(0.5);
  const Inspection result = inspection.compute();
  EXPECT_TRUE(result.pass) << describe(result);
  ASSERT_EQ(result.deviations.size(), frame.points.size());
  for (const pcl::index_t i : *indicesFrom(0, frame.points.size()))
    ASSERT_NE(std::isnan(result.deviations[i]), is_off_the_boss(i));
}

TEST_F(PclClasses, TheNumberOfThreadsHoldsDuringACallOnly) {
  const auto cloud = toCloud<PointXYZ>(cloudOf(samples::stone(1), 300, 1));
  const int before = omp_get_max_threads();
  std::vector<int> during;
  CoherentPointDrift<PointXYZ, PointXYZ> cpd;
  cpd.setInputSource(cloud);
  cpd.setInputTarget(toCloud<PointXYZ>(cloudOf(samples::stone(1), 300, 2)));
  cpd.setNumberOfThreads(1);
  cpd.setProgressCallback([&](std::size_t /*done*/, std::size_t /*total*/) {
    during.push_back(omp_get_max_threads());
    return true;
  });
  pcl::PointCloud<PointXYZ> output;
  cpd.align(output);
  EXPECT_THAT(during, AllOf(Not(testing::IsEmpty()), Each(1)));
  EXPECT_EQ(omp_get_max_threads(), before);
}

TEST_F(PclClasses, PclLoadsADescriptorFile) {
  DescriptorFile file({{1, 2, 3}, {4, 5, 6}}, {{.name = "rf", .count = 9}, {.name = "sisi", .count = 128}}, "a\nb");
  SpinImage image{};
  image[127] = 7;
  file.set(1, 1, image);
  EXPECT_THROW(file.set(1, 0, image), Error);
  EXPECT_THROW(file.set(2, 1, image), Error);
  EXPECT_THROW(file.set(1, 2, image), Error);
  EXPECT_THROW(DescriptorFile({}, {{.name = "two words", .count = 1}}), Error);
  file.save("a.pcd");
  pcl::PointCloud<SisiSignature128> images;
  ASSERT_EQ(pcl::io::loadPCDFile("a.pcd", images), 0);
  EXPECT_THAT(images.at(0).histogram, Each(0));
  EXPECT_THAT(images.at(1).histogram, testing::ElementsAreArray(image));
  EXPECT_EQ(readGeometry("a.pcd").points.at(1), Eigen::Vector3d(4, 5, 6));
}

TEST_F(PclClasses, HemFiltersInPlaceAndKeepsOtherFields) {
  const auto cloud = toCloud<pcl::PointXYZRGB>(cloudOf(samples::stone(1), 3000, 1));
  for (auto& point : *cloud) point.r = 200;
  HemDownsample<pcl::PointXYZRGB> filter;
  filter.setInputCloud(cloud);
  filter.filter(*cloud);
  EXPECT_LT(cloud->size(), 500);
  EXPECT_EQ(cloud->front().r, 200);
  EXPECT_NEAR(std::accumulate(filter.getWeights().begin(), filter.getWeights().end(), 0.0), 3000, 1e-6);
}

TEST_F(PclClasses, SimilarityTakesCloudsAndMeshes) {
  const Geometry stone = samples::stone(1);
  pcl::PolygonMesh mesh;
  pcl::toPCLPointCloud2(*toCloud<PointXYZ>(stone), mesh.cloud);
  for (const Triangle& triangle : stone.triangles)
    mesh.polygons.emplace_back().vertices.assign(triangle.begin(), triangle.end());
  const auto cloud = toCloud<PointXYZ>(transformed(cloudOf(stone, 2000, 1), randomPose(1, 4)));
  (*cloud)[0].x = NAN;
  ASSERT_TRUE(cloud->is_dense);
  CopySimilarityEstimation<PointXYZ> estimation;
  EXPECT_THROW(estimation.compute(), Error);
  estimation.setInputSource(cloud);
  estimation.setInputTarget(mesh);
  estimation.setMethod(CompareMethod::kDefaultWithMeasures);
  const Comparison result = estimation.compute();
  EXPECT_EQ(result.verdict, Verdict::kCopy);
  EXPECT_NEAR(result.scale, 4, 0.01);
  EXPECT_GT(result.measures.value().corr, 0.99);
}

TEST_F(PclClasses, TheRetrieverIsSavedAndLoaded) {
  RegressionTreeFieldRetriever<PointXYZ> retriever, loaded;
  retriever.add("stone", samples::stone(1));
  retriever.add("knot", *toCloud<PointXYZ>(cloudOf(samples::knot(1), 9000, 1)));
  const auto scan = toCloud<PointXYZ>(attacked(samples::knot(1), {"scan"}));
  const std::vector<Candidate> before = retriever.query(*scan);
  EXPECT_EQ(before.at(0).model, "knot");
  retriever.save("a.db");
  loaded.load("a.db");
  EXPECT_EQ(loaded.query(*scan).at(0).score, before[0].score);
  EXPECT_THROW(retriever.save(save("notes.txt", "keep me")), Error);
}

}  // namespace
}  // namespace pcl_copydetect
