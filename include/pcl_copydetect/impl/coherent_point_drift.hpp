#pragma once

#include <pcl/type_traits.h>
#include <pcl_copydetect/coherent_point_drift.h>
#include <pcl_copydetect/conversions.h>
#include <pcl_copydetect/error.h>

#include <pcl_copydetect/impl/lazy_kd_tree.hpp>
#include <unordered_map>

namespace [[gnu::visibility("default")]] pcl_copydetect {

template <typename PointSource, typename PointTarget, typename Scalar>
CoherentPointDriftBase<PointSource, PointTarget, Scalar>::CoherentPointDriftBase(CpdModel model, const char* name) {
  options_.model = model;
  this->reg_name_ = name;
  this->max_iterations_ = options_.max_iterations;
  this->setSearchMethodTarget(pcl::make_shared<LazyKdTree<PointTarget>>());
}

template <typename PointSource, typename PointTarget, typename Scalar>
void CoherentPointDriftBase<PointSource, PointTarget, Scalar>::setInputSource(const PointCloudSourceConstPtr& cloud) {
  if (!cloud || cloud->empty()) throw Error("the source is empty");
  Base::setInputSource(cloud);
}

template <typename PointSource, typename PointTarget, typename Scalar>
void CoherentPointDriftBase<PointSource, PointTarget, Scalar>::setInputTarget(const PointCloudTargetConstPtr& cloud) {
  if (!cloud || cloud->empty()) throw Error("the target is empty");
  Base::setInputTarget(cloud);
}

template <typename PointSource, typename PointTarget, typename Scalar>
pcl::Correspondences CoherentPointDriftBase<PointSource, PointTarget, Scalar>::getCorrespondences() const {
  const ThreadLimit limit(getNumberOfThreads());
  pcl::Correspondences pairs;
  for (const CpdCorrespondence& pair :
       cpdCorrespondences(source_points_, target_points_, result_, options_.outlier_weight)) {
    pairs.emplace_back(source_indices_[pair.source], static_cast<pcl::index_t>(pair.target), pair.probability);
  }
  return pairs;
}

template <typename PointSource, typename PointTarget, typename Scalar>
Eigen::SparseMatrix<float> CoherentPointDriftBase<PointSource, PointTarget, Scalar>::getProbabilities() const {
  const ThreadLimit limit(getNumberOfThreads());
  return cpdProbabilities(source_points_, target_points_, result_, options_.outlier_weight);
}

template <typename PointSource, typename PointTarget, typename Scalar>
template <typename PointT>
void CoherentPointDriftBase<PointSource, PointTarget, Scalar>::applyTo(pcl::PointCloud<PointT>& cloud) const {
  const ThreadLimit limit(getNumberOfThreads());
  const std::vector<Eigen::Vector3d> points = toPoints(cloud), moved = result_.apply(points);
  for (std::size_t i = 0; i < cloud.size(); ++i) {
    cloud[i].getVector3fMap() = moved[i].template cast<float>();
    if constexpr (pcl::traits::has_normal_v<PointT>) {
      const Eigen::Vector3d normal = cloud[i].getNormalVector3fMap().template cast<double>();
      const Eigen::Vector3d turned = result_.derivativeAt(points[i]).inverse().transpose() * normal;
      cloud[i].getNormalVector3fMap() = (normal.norm() * turned.normalized()).template cast<float>();
    }
  }
}

template <typename PointSource, typename PointTarget, typename Scalar>
CpdOptions CoherentPointDriftBase<PointSource, PointTarget, Scalar>::withInheritedSettings(const Matrix4& guess) const {
  const auto refuse = [&](bool is_set, const char* what) {
    if (is_set) throw Error(this->reg_name_ + " cannot use " + what);
  };
  refuse(this->transformation_estimation_ != nullptr, "a transformation estimation");
  refuse(this->correspondence_estimation_ != nullptr, "a correspondence estimation");
  refuse(this->ransac_iterations_ != 0 || this->inlier_threshold_ != 0.05,
         "RANSAC; add a CorrespondenceRejectorSampleConsensus instead");
  const auto representation = this->tree_->getPointRepresentation();
  refuse(dynamic_cast<const pcl::DefaultPointRepresentation<PointTarget>*>(representation.get()) == nullptr,
         "a point representation");

  CpdOptions options = options_;
  options.max_iterations = this->max_iterations_;
  if (guess != Matrix4::Identity()) options.guess = Eigen::Affine3d(guess.template cast<double>());
  if (this->corr_dist_threshold_ < std::sqrt(std::numeric_limits<double>::max()))
    options.max_distance = this->corr_dist_threshold_;
  options.epsilons.fitness = this->euclidean_fitness_epsilon_;
  if (this->transformation_epsilon_ > 0) {
    const double cosine = this->transformation_rotation_epsilon_;
    options.epsilons.translation2 = this->transformation_epsilon_;
    options.epsilons.rotation_cosine = cosine > 0 ? cosine : 1 - this->transformation_epsilon_;
  }
  if (!this->correspondence_rejectors_.empty() || this->update_visualizer_) {
    options.reject = [this](std::vector<CpdCorrespondence>& pairs, const Eigen::Affine3d& transform) {
      reject(pairs, transform);
    };
  }
  return options;
}

template <typename PointSource, typename PointTarget, typename Scalar>
void CoherentPointDriftBase<PointSource, PointTarget, Scalar>::reject(std::vector<CpdCorrespondence>& pairs,
                                                                      const Eigen::Affine3d& transform) const {
  PointCloudSource moved = *this->input_;
  const Eigen::Matrix3f turn = (transform.linear() / transform.linear().col(0).norm()).template cast<float>();
  for (PointSource& point : moved) {
    point.getVector3fMap() = (transform * point.getVector3fMap().template cast<double>()).template cast<float>();
    if constexpr (pcl::traits::has_normal_v<PointSource>)
      point.getNormalVector3fMap() = turn * point.getNormalVector3fMap();
  }
  pcl::Correspondences kept;
  std::unordered_map<pcl::index_t, std::size_t> places;
  for (const CpdCorrespondence& pair : pairs) {
    const pcl::index_t index = source_indices_[pair.source];
    places[index] = pair.source;
    kept.emplace_back(index, static_cast<pcl::index_t>(pair.target),
                      (moved[index].getVector3fMap() - (*this->target_)[pair.target].getVector3fMap()).squaredNorm());
  }
  for (const auto& rejector : this->correspondence_rejectors_) {
    if (kept.empty()) break;
    if (rejector->requiresSourcePoints()) rejector->setSourcePoints(blobOf(moved));
    if (rejector->requiresSourceNormals()) rejector->setSourceNormals(blobOf(moved));
    rejector->setInputCorrespondences(pcl::make_shared<pcl::Correspondences>(kept));
    rejector->getCorrespondences(kept);
  }
  pairs.clear();
  pcl::Indices sources, targets;
  for (const pcl::Correspondence& pair : kept) {
    pairs.push_back({places.at(pair.index_query), static_cast<std::size_t>(pair.index_match), 1});
    sources.push_back(pair.index_query);
    targets.push_back(pair.index_match);
  }
  if (this->update_visualizer_) this->update_visualizer_(moved, sources, *this->target_, targets);
}

template <typename PointSource, typename PointTarget, typename Scalar>
void CoherentPointDriftBase<PointSource, PointTarget, Scalar>::computeTransformation(PointCloudSource& output,
                                                                                     const Matrix4& guess) {
  const ThreadLimit limit(getNumberOfThreads());
  const CpdOptions options = withInheritedSettings(guess);
  source_points_ = toPoints(output);
  source_indices_ = *this->indices_;
  target_points_ = toPoints(*this->target_);
  for (const auto& rejector : this->correspondence_rejectors_) {
    if ((rejector->requiresSourceNormals() && !pcl::traits::has_normal_v<PointSource>) ||
        (rejector->requiresTargetNormals() && !pcl::traits::has_normal_v<PointTarget>))
      throw Error(rejector->getClassName() + " needs clouds with normals");
    if (rejector->requiresTargetPoints()) rejector->setTargetPoints(blobOf(*this->target_));
    if (rejector->requiresTargetNormals()) rejector->setTargetNormals(blobOf(*this->target_));
  }
  result_ = alignByCpd(source_points_, target_points_, options);
  this->final_transformation_ = this->transformation_ = result_.transform.matrix().template cast<Scalar>();
  this->nr_iterations_ = result_.iterations;
  this->converged_ = result_.stop != CpdStop::kNoOverlap;
  applyTo(output);
}

}  // namespace pcl_copydetect
