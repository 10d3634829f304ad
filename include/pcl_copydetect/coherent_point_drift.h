#pragma once

#include <pcl/registration/registration.h>
#include <pcl_copydetect/cpd.h>

namespace pcl_copydetect {

/// Rigid Coherent Point Drift with scale. It finds poses within about 60 degrees of its start; to align from any
/// pose, use CopySimilarityEstimation.
///
/// Without a guess, or with the identity, it starts with the clouds' centroids and sizes in agreement. Input that
/// cannot be aligned makes align() throw Error. setMaximumIterations() and setIndices() are honoured.
template <typename PointSource, typename PointTarget, typename Scalar = float>
class CoherentPointDrift : public pcl::Registration<PointSource, PointTarget, Scalar> {
 public:
  using Base = pcl::Registration<PointSource, PointTarget, Scalar>;
  using Ptr = pcl::shared_ptr<CoherentPointDrift>;
  using ConstPtr = pcl::shared_ptr<const CoherentPointDrift>;
  using typename Base::Matrix4;
  using typename Base::PointCloudSource;
  using typename Base::PointCloudSourceConstPtr;
  using typename Base::PointCloudTargetConstPtr;

  CoherentPointDrift();

  /// These throw Error on an empty cloud, where the base class would go on with the previous one.
  void setInputSource(const PointCloudSourceConstPtr& cloud) override;
  void setInputTarget(const PointCloudTargetConstPtr& cloud) override;

  /// See CpdOptions for these.
  void setOutlierWeight(double weight) { options_.outlier_weight = weight; }
  double getOutlierWeight() const { return options_.outlier_weight; }
  void setScaleBounds(double low, double high) {
    options_.min_scale = low;
    options_.max_scale = high;
  }
  void setFixedScale(double scale) { setScaleBounds(scale, scale); }
  void setTolerance(double tolerance) { options_.tolerance = tolerance; }
  void setAccelerated(bool accelerate) { options_.accelerate = accelerate; }
  void setProgressCallback(Progress progress) { options_.progress = std::move(progress); }

  double getScale() const { return result_.scale; }
  double getSigma() const { return result_.sigma; }
  int getIterations() const { return result_.iterations; }
  CpdStop getStopReason() const { return result_.stop; }

  /// The most probable target point for each source point, by index in the input clouds. `weight`, which shares its
  /// place with `distance`, is the probability.
  pcl::Correspondences getCorrespondences() const;

  /// The matrix P, with a row for each of the source's indices and a column for each target point.
  Eigen::SparseMatrix<float> getProbabilities() const;

 protected:
  void computeTransformation(PointCloudSource& output, const Matrix4& guess) override;

 private:
  CpdOptions options_;
  CpdResult result_;
  std::vector<Eigen::Vector3d> source_points_, target_points_;
  pcl::Indices source_indices_;
};

}  // namespace pcl_copydetect

#include <pcl_copydetect/impl/coherent_point_drift.hpp>
