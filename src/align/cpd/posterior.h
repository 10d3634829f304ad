#pragma once

#include <pcl_copydetect/cpd.h>

#include "align/cpd/expectation.h"

namespace pcl_copydetect {

/// The matrix P of a finished registration, which is worked out column by column whenever it is read.
class Posterior {
 public:
  Posterior(const std::vector<Eigen::Vector3d>& source, const std::vector<Eigen::Vector3d>& target,
            const CpdResult& result, double outlier_weight);

  const CpdCloud& source() const { return source_; }
  const CpdCloud& target() const { return target_; }

  /// Visits run on several threads.
  void forEachColumn(const std::function<void(const PosteriorColumn&)>& visit) const {
    pcl_copydetect::forEachColumn(source_.levels[0], target_.levels[0], mixture_, outlier_term_, visit);
  }

  /// Each row's largest entry, by the points' indices in the input.
  std::vector<CpdCorrespondence> correspondences() const;

 private:
  CpdCloud source_, target_;
  Mixture mixture_;
  double outlier_term_;
};

}  // namespace pcl_copydetect
