#pragma once

#include <pcl/type_traits.h>
#include <pcl_copydetect/coherent_point_drift.h>
#include <pcl_copydetect/conversions.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/impl/lazy_kd_tree.hpp>

namespace pcl_copydetect {

template <typename PointSource, typename PointTarget, typename Scalar>
CoherentPointDrift<PointSource, PointTarget, Scalar>::CoherentPointDrift() {
  this->reg_name_ = "CoherentPointDrift";
  this->max_iterations_ = options_.max_iterations;
  this->setSearchMethodTarget(pcl::make_shared<LazyKdTree<PointTarget>>());
}

template <typename PointSource, typename PointTarget, typename Scalar>
void CoherentPointDrift<PointSource, PointTarget, Scalar>::setInputSource(const PointCloudSourceConstPtr& cloud) {
  if (!cloud || cloud->empty()) throw Error("the source is empty");
  Base::setInputSource(cloud);
}

template <typename PointSource, typename PointTarget, typename Scalar>
void CoherentPointDrift<PointSource, PointTarget, Scalar>::setInputTarget(const PointCloudTargetConstPtr& cloud) {
  if (!cloud || cloud->empty()) throw Error("the target is empty");
  Base::setInputTarget(cloud);
}

template <typename PointSource, typename PointTarget, typename Scalar>
pcl::Correspondences CoherentPointDrift<PointSource, PointTarget, Scalar>::getCorrespondences() const {
  pcl::Correspondences pairs;
  for (const CpdCorrespondence& pair :
       cpdCorrespondences(source_points_, target_points_, result_, options_.outlier_weight)) {
    pairs.emplace_back(source_indices_[pair.source], static_cast<pcl::index_t>(pair.target), pair.probability);
  }
  return pairs;
}

template <typename PointSource, typename PointTarget, typename Scalar>
Eigen::SparseMatrix<float> CoherentPointDrift<PointSource, PointTarget, Scalar>::getProbabilities() const {
  return cpdProbabilities(source_points_, target_points_, result_, options_.outlier_weight);
}

template <typename PointSource, typename PointTarget, typename Scalar>
void CoherentPointDrift<PointSource, PointTarget, Scalar>::computeTransformation(PointCloudSource& output,
                                                                                 const Matrix4& guess) {
  source_points_ = toPoints(output);
  source_indices_ = *this->indices_;
  target_points_ = toPoints(*this->target_);
  options_.max_iterations = this->max_iterations_;
  options_.guess.reset();
  if (guess != Matrix4::Identity()) options_.guess = Eigen::Affine3d(guess.template cast<double>());
  result_ = alignByCpd(source_points_, target_points_, options_);

  this->final_transformation_ = this->transformation_ = result_.transform.matrix().template cast<Scalar>();
  this->nr_iterations_ = result_.iterations;
  this->converged_ = result_.stop == CpdStop::kConverged || result_.stop == CpdStop::kExactFit;
  const Eigen::Matrix3f turn = (result_.transform.linear() / result_.scale).template cast<float>();
  for (std::size_t i = 0; i < output.size(); ++i) {
    output[i].getVector3fMap() = (result_.transform * source_points_[i]).template cast<float>();
    if constexpr (pcl::traits::has_normal_v<PointSource>) {
      output[i].getNormalVector3fMap() = turn * output[i].getNormalVector3fMap();
    }
  }
}

}  // namespace pcl_copydetect
