#include "align/local_fit.h"

#include <Eigen/Dense>

#include "align/refine.h"
#include "base/svd.h"

namespace pcl_copydetect {
namespace {

using Matrix12 = Eigen::Matrix<float, 12, 12>;
using Vector12 = Eigen::Matrix<float, 12, 1>;

/// In a neighbourhood's radius: the distance at which a sample counts half, and how far a fit reaches in the end.
constexpr float kUsualDistance = 0.05F, kLeastReach = 0.2F;
/// A neighbourhood turns at a joint more readily than it slides. Each of its samples weighs about 1.
constexpr float kTurnDamping = 0.15F, kShiftDamping = 0.5F;

/// The entries of a symmetric matrix that lie off its diagonal, by row and column.
constexpr std::array<std::array<int, 2>, 3> kShears{{{2, 1}, {0, 2}, {1, 0}}};

/// From an affine map's twelve numbers, by columns, to three turns, three stretches, three shears and three shifts.
template <typename Rows>
Eigen::Matrix<float, 12, Rows::ColsAtCompileTime> byKindOfMotion(const Rows& rows) {
  Eigen::Matrix<float, 12, Rows::ColsAtCompileTime> sorted;
  for (int i = 0; i < 3; ++i) {
    const auto [row, column] = kShears[i];
    sorted.row(i) = rows.row(3 * column + row) - rows.row(3 * row + column);
    sorted.row(3 + i) = rows.row(4 * i);
    sorted.row(6 + i) = rows.row(3 * column + row) + rows.row(3 * row + column);
    sorted.row(9 + i) = rows.row(9 + i);
  }
  return sorted;
}

}  // namespace

LocalPose LocalPose::of(const Pose& pose) {
  return {pose, Svd(pose.linear().cast<double>()).turn().cast<float>()};
}

float misfitOf(const Neighbourhood& around, const Shape& onto, const Pose& pose, float radius) {
  const float usual = std::max(1e-9F, kUsualDistance * radius);  // a cloud's points may coincide
  float total = 0;
  ClosestBlock closest;  // filled before it is read
  for (const SampleBlock& block : around.samples) {
    onto.closestRoughly(block, pose, closest);
    const auto nearness = 1 / (1 + (lanes(closest.distance).min(1e6F) / usual).square());
    total += (nearness * (0.25F + 0.75F * lanes(closest.facing).square().min(1))).sum();
  }
  return 1 - total / Neighbourhood::kSize;
}

LocalPose fitted(const Neighbourhood& around, const Shape& onto, LocalPose start, const Stiffness& stiffness,
                 Closest how) {
  const int steps = how == Closest::kRough ? 5 : 3;
  LocalPose local = std::move(start);
  const float scale = stiffness.stretch.trace() / 3, unit = around.radius * scale;
  std::array<ResidualBlock, Neighbourhood::kBlocks> residuals;  // filled before they are read
  ClosestBlock closest;
  float reach = (how == Closest::kRough ? 0.6F : 0.25F) * unit;
  for (int step = 0; step < steps; ++step, reach = std::max(kLeastReach * unit, 0.7F * reach)) {
    const Eigen::Vector3f centre = local.pose * around.centre;
    for (std::size_t i = 0; i < residuals.size(); ++i) {
      how == Closest::kRough ? onto.closestRoughly(around.samples[i], local.pose, closest)
                             : onto.closestExactly(around.samples[i], local.pose, reach, closest);
      for (int axis = 0; axis < 3; ++axis)
        lanes(residuals[i].lever[axis]) = (lanes(closest.at[axis]) - centre[axis]) / unit;
      residuals[i].normal = closest.normal;
      lanes(residuals[i].gap) = lanes(closest.height) / unit;
      lanes(residuals[i].weight) = tukeyWeights(closest, reach) * (0.1F + lanes(closest.facing).square().min(1));
    }
    Eigen::Matrix<float, 13, 13> sums = Eigen::Matrix<float, 13, 13>::Zero();
    kernels::sumAffineResiduals(residuals.data(), residuals.size(), sums.data());
    const Matrix12 full = sums.topLeftCorner<12, 12>().selfadjointView<Eigen::Lower>();
    Matrix12 system = byKindOfMotion(Matrix12(byKindOfMotion(full).transpose()));
    Vector12 slope = byKindOfMotion(Vector12(sums.bottomLeftCorner<1, 12>().transpose()));
    const Eigen::Matrix3f strain = local.turn * (local.stretch() - stiffness.stretch) * local.turn.transpose() / scale;
    for (int i = 0; i < 3; ++i) {
      system(i, i) += kTurnDamping;
      system(3 + i, 3 + i) += stiffness.weight;
      system(6 + i, 6 + i) += 2 * stiffness.weight;
      system(9 + i, 9 + i) += kShiftDamping;
      slope[3 + i] += stiffness.weight * strain(i, i);
      slope[6 + i] += 2 * stiffness.weight * strain(kShears[i][0], kShears[i][1]);
    }
    const Vector12 change = system.llt().solve(-slope);
    if (!change.allFinite()) break;
    Eigen::Matrix3f strained = Eigen::Matrix3f::Identity();
    for (int i = 0; i < 3; ++i) {
      strained(i, i) += change[3 + i];
      strained(kShears[i][0], kShears[i][1]) = strained(kShears[i][1], kShears[i][0]) = change[6 + i];
    }
    const Eigen::Matrix3f turn =
        Eigen::Quaternionf(1, change[0] / 2, change[1] / 2, change[2] / 2).normalized().toRotationMatrix();
    const Eigen::Matrix3f stretch = local.turn.transpose() * strained * local.pose.linear();
    local.turn = turn * local.turn;
    local.pose.linear() = local.turn * (stretch + stretch.transpose()) / 2;
    local.pose.translation() = centre + unit * change.tail<3>() - local.pose.linear() * around.centre;
    if (change.squaredNorm() < 4e-4F) break;
  }
  return local;
}

}  // namespace pcl_copydetect
