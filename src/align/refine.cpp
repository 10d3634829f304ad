#include "align/refine.h"

#include <Eigen/Dense>

#include "base/statistics.h"
#include "base/svd.h"

namespace pcl_copydetect {
namespace {

/// `sums` is the lower half of J^T W J, with the gaps as J's last column.
template <int Size>
Eigen::Matrix<float, Size - 1, 1> solveDamped(const Eigen::Matrix<float, Size, Size>& sums) {
  Eigen::Matrix<double, Size - 1, Size - 1> damped =
      sums.template topLeftCorner<Size - 1, Size - 1>().template cast<double>();
  damped.diagonal().array() += 2e-5 * damped.trace() + 1e-20;
  const Eigen::Matrix<double, Size - 1, 1> slope =
      sums.template bottomLeftCorner<1, Size - 1>().template cast<double>();
  return damped.llt().solve(-slope).template cast<float>();
}

Pose withStretchBounded(Pose pose, float most) {
  const Svd svd(pose.linear().cast<double>());
  const Eigen::Array3d logs = svd.factors.array().log();
  const double excess = 1 - std::log(most) / (logs[0] - logs[2]);
  if (excess > 0) {
    const Eigen::Vector3d factors = (logs + excess * (logs.mean() - logs)).exp();
    pose.linear() = (svd.u * factors.asDiagonal() * svd.v.transpose()).cast<float>();
  }
  return pose;
}

/// One direction of a refinement: samples of one shape, and their closest points on the other.
struct Direction {
  const Shape& from;
  const Shape& onto;
  bool from_query;
  float max_distance;
  float noise = 0;
  std::vector<float> distances{};

  void addResiduals(const Pose& pose, const Refinement& how, PointToPlaneSystem& sum) {
    const Pose across = from_query ? pose : pose.inverse();
    const float scale = scaleOf(pose), unit = unitOf(pose) / (from_query ? 1 : scale);
    const float limit = max_distance * unit;
    const Pose to_model = from_query ? Pose::Identity() : pose;
    const Eigen::Matrix3f normal_to_model = from_query ? Eigen::Matrix3f(Eigen::Matrix3f::Identity())
                                                       : Eigen::Matrix3f(scale * across.linear().transpose());
    distances.resize(how.samples);
    std::size_t near = 0;
    ClosestBlock closest;  // filled before it is read
    for (std::size_t block = 0; block < how.samples / kSamplesPerBlock; ++block) {
      how.exact ? onto.closestExactly(from.sampleBlocks()[block], across, limit, closest)
                : onto.closestRoughly(from.sampleBlocks()[block], across, closest);
      for (const float distance : closest.distance) {
        distances[near] = distance;
        near += distance < limit ? 1 : 0;
      }
      ResidualBlock& residuals = sum.addBlock();
      lanes(residuals.weight) =
          tukeyWeights(closest, limit) * (0.1F + lanes(closest.facing).square()) / (max_distance * max_distance);
      lanes(residuals.gap) = (from_query ? 1 : -scale) * lanes(closest.height);
      // Levers end at the closest point and not at the sample; otherwise shrinking would count as getting nearer.
      columns(residuals.lever) = columns(closest.at).lazyProduct(to_model.linear().transpose()).rowwise() +
                                 (to_model.translation() - sum.centre()).transpose();
      columns(residuals.normal) = columns(closest.normal).lazyProduct(normal_to_model.transpose());
    }
    distances.resize(near);
    noise = quantile(distances, 0.5) / unit;
  }

  /// Narrows to the noise that is left, but not while the pose still moves. Returns whether it changed much.
  bool narrow(float moved, float least) {
    const float before = max_distance;
    max_distance = std::min(max_distance, std::max({5 * noise, 0.25F * max_distance, 3 * moved, least}));
    return max_distance < 0.7F * before;
  }
};

float roughCover(const Shape& from, const Shape& onto, const Pose& across, std::size_t samples, float max_distance,
                 float to_beat) {
  float total = 0;
  ClosestBlock closest;  // filled before it is read
  for (std::size_t done = 0; done < samples; done += kSamplesPerBlock) {
    if (total + 1 < to_beat * static_cast<float>(done)) return 0;
    onto.closestRoughly(from.sampleBlocks()[done / kSamplesPerBlock], across, closest);
    const auto fall = 1 - (lanes(closest.distance) * (1 / max_distance)).min(1).square();
    total += (fall.square() * (0.25F + 0.75F * lanes(closest.facing).square())).sum();
  }
  return shareOf(total, samples);
}

}  // namespace

Pose PointToPlaneSystem::step() const {
  Pose motion = Pose::Identity();
  if (freedom_ >= Freedom::kStretch) {
    Eigen::Matrix<float, 13, 13> sums = Eigen::Matrix<float, 13, 13>::Zero();
    kernels::sumAffineResiduals(blocks_.data(), blocks_.size(), sums.data());
    const auto change = solveDamped(sums);
    motion.matrix() += Eigen::Matrix<float, 3, 4>(change.data());
  } else {
    Eigen::Matrix<float, 8, 8> sums = Eigen::Matrix<float, 8, 8>::Zero();
    kernels::sumSimilarityResiduals(blocks_.data(), blocks_.size(), sums.data());
    if (freedom_ == Freedom::kRigid) {
      sums.row(6).setZero();
      sums.col(6).setZero();
    }
    const auto change = solveDamped(sums);
    const Eigen::Quaternionf turn(1, change[0] / 2, change[1] / 2, change[2] / 2);
    motion.linear() = std::exp(std::clamp(change[6], -0.2F, 0.2F)) * turn.normalized().toRotationMatrix();
    motion.translation() = change.segment<3>(3);
  }
  if (!motion.matrix().allFinite() || motion.linear().determinant() < 0.2F) return Pose::Identity();
  motion.translation() += centre_ - motion.linear() * centre_;
  return motion;
}

Pose refine(const Shape& model, const Shape& query, Pose pose, const Refinement& how) {
  std::array<Direction, 2> directions{
      {{query, model, true, how.max_distance}, {model, query, false, how.max_distance}}};
  for (int step = 0; step < how.steps; ++step) {
    PointToPlaneSystem sum(scaleOf(pose) < 1 ? pose.translation().eval() : Eigen::Vector3f::Zero(), how.freedom);
    for (Direction& direction : directions) direction.addResiduals(pose, how, sum);
    Pose next = sum.step() * pose;
    if (how.freedom >= Freedom::kStretch)
      next = withStretchBounded(next, how.freedom == Freedom::kStretch ? kMostStretch : kMostReproportion);
    const float moved = gapBetween(pose, next) / 2;
    pose = next;
    bool narrowed = false;
    for (Direction& direction : directions) narrowed |= direction.narrow(moved, how.exact ? 4e-4F : 0.05F);
    if (!narrowed && moved < 0.02F * std::min(directions[0].max_distance, directions[1].max_distance)) break;
  }
  return pose;
}

float roughFit(const Shape& model, const Shape& query, const Pose& pose, std::size_t samples, float max_distance,
               float to_beat) {
  constexpr float kBonus = 0.25F;
  const float scale = scaleOf(pose), length = max_distance * std::min(1.0F, scale);
  const auto cover = [&](bool of_query, float least) {
    return of_query ? roughCover(query, model, pose, samples, length, least)
                    : roughCover(model, query, pose.inverse(), samples, length / scale, least);
  };
  const bool query_smaller = scale * scale * query.area() < model.area();
  const float smaller = cover(query_smaller, to_beat / (1 + kBonus));
  return smaller == 0 ? 0 : smaller + kBonus * cover(!query_smaller, 0);
}

}  // namespace pcl_copydetect
