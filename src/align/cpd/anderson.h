#pragma once

#include <Eigen/Core>
#include <optional>

namespace pcl_copydetect {

/// The steps that Anderson acceleration looks back on.
constexpr std::size_t kStepsRemembered = 6;

/// EM creeps along smooth surfaces, and its last few steps tell where it is heading. The columns are the steps' starts
/// and ends, the latest last; their last row is sigma times the logarithm of sigma. Returns where to go on from.
std::optional<Eigen::VectorXd> extrapolated(const Eigen::MatrixXd& starts, const Eigen::MatrixXd& ends, double sigma);

}  // namespace pcl_copydetect
