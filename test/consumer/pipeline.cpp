#include <pcl/common/transforms.h>
#include <pcl/filters/voxel_grid.h>
#include <pcl/registration/correspondence_estimation.h>
#include <pcl_copydetect/coherent_point_drift.h>
#include <pcl_copydetect/copy_similarity_estimation.h>
#include <pcl_copydetect/hem_downsample.h>
#include <pcl_copydetect/io.h>
#include <pcl_copydetect/regression_tree_field_retriever.h>
#include <pcl_copydetect/scale_invariant_spin_image.h>
#include <pcl_copydetect/unique_shape_context.h>

#include <iostream>

namespace cd = pcl_copydetect;

namespace {

void check(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

/// Each descriptor of a cloud must find its twin among those of a turned copy.
template <typename Descriptor, typename Estimation, typename CloudPtr>
void checkMatching(Estimation estimation, const CloudPtr& cloud, const CloudPtr& turned, const char* what) {
  const auto keypoints = std::make_shared<pcl::Indices>();
  for (std::size_t i = 0; i < cloud->size(); i += 20) keypoints->push_back(static_cast<pcl::index_t>(i));
  estimation.setIndices(keypoints);
  estimation.setNumberOfThreads(2);
  const auto describe = [&](const CloudPtr& input) {
    const auto descriptors = std::make_shared<pcl::PointCloud<Descriptor>>();
    estimation.setInputCloud(input);
    estimation.compute(*descriptors);
    return descriptors;
  };
  pcl::registration::CorrespondenceEstimation<Descriptor, Descriptor> matcher;
  matcher.setInputSource(describe(cloud));
  matcher.setInputTarget(describe(turned));
  pcl::Correspondences pairs;
  matcher.determineReciprocalCorrespondences(pairs);
  std::erase_if(pairs, [](const pcl::Correspondence& pair) { return pair.index_query != pair.index_match; });
  check(10 * pairs.size() > 9 * keypoints->size(), what);
}

template <typename PointT>
void runPipeline(const cd::Geometry& model) {
  using Cloud = pcl::PointCloud<PointT>;
  const auto dense = std::make_shared<Cloud>(model.points.size(), 1), thin = std::make_shared<Cloud>(),
             moved = std::make_shared<Cloud>();
  for (std::size_t i = 0; i < dense->size(); ++i) (*dense)[i].getVector3fMap() = model.points[i].cast<float>();
  pcl::VoxelGrid<PointT> grid;
  grid.setInputCloud(dense);
  grid.setLeafSize(0.03F, 0.03F, 0.03F);
  grid.filter(*thin);
  pcl::transformPointCloud(*thin, *moved,
                           Eigen::AngleAxisf(0.4F, Eigen::Vector3f::UnitY()) * Eigen::Affine3f(Eigen::Scaling(2.0F)));

  cd::CoherentPointDrift<PointT, PointT> cpd;
  cpd.setInputSource(thin);
  cpd.setInputTarget(moved);
  Cloud output;
  cpd.align(output);
  check(cpd.hasConverged() && cpd.getFitnessScore() < 1e-6, "CPD");

  cd::CopySimilarityEstimation<PointT> similarity;
  similarity.setInputSource(moved);
  similarity.setInputTarget(model);
  check(similarity.compute().verdict == cd::Verdict::kCopy, "compare");

  cd::HemDownsample<PointT> hem;
  hem.setInputCloud(thin);
  hem.filter(output);
  check(!output.empty() && output.size() < thin->size() / 3, "HEM");

  cd::ScaleInvariantSpinImageEstimation<PointT> sisi;
  pcl::PointCloud<cd::SisiSignature128> images;
  sisi.setInputCloud(thin);
  sisi.compute(images);
  check(images.size() == thin->size() && images.is_dense, "SISI");

  cd::UniqueShapeContextEstimation<PointT> usc;
  usc.setInputCloud(thin);
  check(usc.computePooled().maxCoeff() > 0, "USC");

  const auto turned = std::make_shared<Cloud>();
  pcl::transformPointCloud(*thin, *turned, Eigen::Affine3f(Eigen::AngleAxisf(2, Eigen::Vector3f::UnitX())));
  checkMatching<cd::SisiSignature128>(sisi, thin, turned, "SISI's correspondences");
  checkMatching<pcl::UniqueShapeContext1960>(usc, thin, turned, "USC's correspondences");

  cd::RegressionTreeFieldRetriever<PointT> retriever;
  retriever.add("model", model);
  check(retriever.query(*moved).at(0).verified, "retrieval");
}

}  // namespace

int main(int argc, char** argv) try {
  const cd::Geometry model = cd::readGeometry(argv[argc - 1]);
  runPipeline<pcl::PointXYZ>(model);
  runPipeline<pcl::PointXYZRGB>(model);
  runPipeline<pcl::PointNormal>(model);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "failed: " << error.what() << '\n';
  return 1;
}
