#pragma once

#include <pcl/conversions.h>
#include <pcl/registration/registration.h>
#include <pcl_copydetect/cpd.h>
#include <pcl_copydetect/threads.h>

namespace [[gnu::visibility("default")]] pcl_copydetect {

/// What the three kinds of Coherent Point Drift share. They find poses within about 60 degrees of their start; to align
/// from any pose, use CopySimilarityEstimation.
///
/// setIndices(), the iteration limit and the epsilons work as in pcl::IterativeClosestPoint, and as there, reaching the
/// limit counts as converged. align() throws Error on input that cannot be aligned, and on an inherited setting that it
/// cannot honour, such as a transformation estimation or RANSAC.
template <typename PointSource, typename PointTarget, typename Scalar>
class CoherentPointDriftBase : public pcl::Registration<PointSource, PointTarget, Scalar>, public Threaded {
 public:
  using Base = pcl::Registration<PointSource, PointTarget, Scalar>;
  using typename Base::Matrix4;
  using typename Base::PointCloudSource;
  using typename Base::PointCloudSourceConstPtr;
  using typename Base::PointCloudTargetConstPtr;

  /// These throw Error on an empty cloud, where the base class would go on with the previous one.
  void setInputSource(const PointCloudSourceConstPtr& cloud) override;
  void setInputTarget(const PointCloudTargetConstPtr& cloud) override;

  /// See CpdOptions for these.
  void setOutlierWeight(double weight) { options_.outlier_weight = weight; }
  double getOutlierWeight() const { return options_.outlier_weight; }
  void setTolerance(double tolerance) { options_.tolerance = tolerance; }
  void setAccelerated(bool accelerate) { options_.accelerate = accelerate; }
  void setRobust(bool robust) { options_.robust = robust; }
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

  /// Moves any cloud in the source's coordinates as align() moved the source, with its normals if it has them.
  template <typename PointT>
  void applyTo(pcl::PointCloud<PointT>& cloud) const;

 protected:
  CoherentPointDriftBase(CpdModel model, const char* name);

  void computeTransformation(PointCloudSource& output, const Matrix4& guess) override;

  CpdOptions options_;

 private:
  CpdOptions withInheritedSettings(const Matrix4& guess) const;
  /// Runs the rejectors and the visualisation callback.
  void reject(std::vector<CpdCorrespondence>& pairs, const Eigen::Affine3d& transform) const;

  template <typename PointT>
  static pcl::PCLPointCloud2::Ptr blobOf(const pcl::PointCloud<PointT>& cloud) {
    auto blob = pcl::make_shared<pcl::PCLPointCloud2>();
    pcl::toPCLPointCloud2(cloud, *blob);
    return blob;
  }

  CpdResult result_;
  std::vector<Eigen::Vector3d> source_points_, target_points_;
  pcl::Indices source_indices_;
};

/// Rigid, with a scale unless that is fixed. It can take the place of pcl::IterativeClosestPoint: it keeps a good
/// start, copes with partial overlap and outliers, and honours the correspondence distance and the rejectors too.
template <typename PointSource, typename PointTarget, typename Scalar = float>
class CoherentPointDrift : public CoherentPointDriftBase<PointSource, PointTarget, Scalar> {
 public:
  using Ptr = pcl::shared_ptr<CoherentPointDrift>;
  using ConstPtr = pcl::shared_ptr<const CoherentPointDrift>;

  CoherentPointDrift() : CoherentPointDrift::CoherentPointDriftBase(CpdModel::kRigid, "CoherentPointDrift") {}

  void setScaleBounds(double low, double high) {
    this->options_.min_scale = low;
    this->options_.max_scale = high;
  }
  void setFixedScale(double scale) { setScaleBounds(scale, scale); }
};

/// Any affine map. Both clouds should show about the same surface.
template <typename PointSource, typename PointTarget, typename Scalar = float>
class AffineCoherentPointDrift : public CoherentPointDriftBase<PointSource, PointTarget, Scalar> {
 public:
  using Ptr = pcl::shared_ptr<AffineCoherentPointDrift>;
  using ConstPtr = pcl::shared_ptr<const AffineCoherentPointDrift>;

  AffineCoherentPointDrift()
      : AffineCoherentPointDrift::CoherentPointDriftBase(CpdModel::kAffine, "AffineCoherentPointDrift") {}
};

/// A smooth warp. Both clouds should show about the same surface. getFinalTransformation() and getFitnessScore() know
/// only the similarity that it starts from; use the output of align(), or applyTo().
template <typename PointSource, typename PointTarget, typename Scalar = float>
class NonrigidCoherentPointDrift : public CoherentPointDriftBase<PointSource, PointTarget, Scalar> {
 public:
  using Ptr = pcl::shared_ptr<NonrigidCoherentPointDrift>;
  using ConstPtr = pcl::shared_ptr<const NonrigidCoherentPointDrift>;

  NonrigidCoherentPointDrift()
      : NonrigidCoherentPointDrift::CoherentPointDriftBase(CpdModel::kNonrigid, "NonrigidCoherentPointDrift") {}

  /// See CpdOptions for these.
  void setBeta(double beta) { this->options_.beta = beta; }
  void setLambda(double lambda) { this->options_.lambda = lambda; }
};

}  // namespace pcl_copydetect

#include <pcl_copydetect/impl/coherent_point_drift.hpp>
