#include <omp.h>  // PCL 1.15 expects it from Eigen, which leaves it out under EIGEN_DONT_PARALLELIZE
#include <pcl/features/shot_lrf.h>
#include <pcl/features/usc.h>
#include <pcl/io/pcd_io.h>
#include <pcl_copydetect/coherent_point_drift.h>
#include <pcl_copydetect/copy_similarity_estimation.h>
#include <pcl_copydetect/hem_downsample.h>
#include <pcl_copydetect/regression_tree_field_retriever.h>
#include <pcl_copydetect/scale_invariant_spin_image.h>
#include <pcl_copydetect/unique_shape_context.h>

#include "support/pcl_clouds.h"

namespace pcl_copydetect {
namespace {

using PclClasses = InFolder;
using pcl::PointNormal, pcl::PointXYZ;

TEST_F(PclClasses, CpdWorksThroughTheRegistrationInterface) {
  const Eigen::Affine3d move = Eigen::AngleAxisd(2.5, Eigen::Vector3d::UnitZ()) * Eigen::Affine3d(Eigen::Scaling(2.0));
  const Geometry points = cloudOf(samples::stone(1), 800, 1);
  const auto source = toCloud<PointNormal>(points);
  for (PointNormal& point : *source) point.getNormalVector3fMap() = Eigen::Vector3f::UnitX();
  (*source)[2].x = NAN;
  const auto indices = std::make_shared<pcl::Indices>();
  for (int i = 1; i < 800; ++i) indices->push_back(i);

  CoherentPointDrift<PointNormal, PointNormal> cpd;
  pcl::Registration<PointNormal, PointNormal>& registration = cpd;
  registration.setInputSource(source);
  registration.setInputTarget(toCloud<PointNormal>(transformed(points, move)));
  registration.setIndices(indices);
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
    for (std::size_t i = 0; i < ours.size(); ++i)
      equal += ShapeContext(ours[i].descriptor).isApprox(ShapeContext(theirs[i].descriptor), 1e-4F) ? 1 : 0;
    // A point on the edge of a bin can fall either way, and SHOT's frame settles a tied vote by the order of its
    // search.
    EXPECT_GE(equal, with_frames ? 1490 : 1350);
  }
}

TEST_F(PclClasses, ShapeContextsChooseTheirRadiusAndPool) {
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
  pcl::PointCloud<pcl::UniqueShapeContext1960> contexts;
  estimation.compute(contexts);
  EXPECT_NEAR(estimation.getRadii().support, twentieth, 1e-5);
  ShapeContext pooled = ShapeContext::Zero();
  for (const auto& context : contexts) pooled = pooled.cwiseMax(ShapeContext(context.descriptor));
  EXPECT_EQ(estimation.computePooled(), pooled);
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
