#include "align/refine.h"

#include <Eigen/Dense>

#include "base/statistics.h"
#include "base/svd.h"

namespace pcl_copydetect {
namespace {

template <int Size>
Eigen::Matrix<float, Size, 1> solveDamped(const Eigen::Matrix<float, Size, Size>& normal,
                                          const Eigen::Matrix<float, Size, 1>& slope) {
  Eigen::Matrix<double, Size, Size> damped = normal.template cast<double>();
  damped.diagonal().array() += 2e-5 * damped.trace() + 1e-20;
  return damped.llt().solve(-slope.template cast<double>()).template cast<float>();
}

Pose withStretchBounded(Pose pose) {
  const Svd svd(pose.linear().cast<double>());
  const Eigen::Array3d logs = svd.factors.array().log();
  const double excess = 1 - std::log(kMostStretch) / (logs[0] - logs[2]);
  if (excess > 0) {
    const Eigen::Vector3d factors = (logs + excess * (logs.mean() - logs)).exp();
    pose.linear() = (svd.u * factors.asDiagonal() * svd.v.transpose()).cast<float>();
  }
  return pose;
}

/// One direction of a refinement: samples of one shape, pulled by the surface of the other.
struct Side {
  const Shape& from;
  const Shape& onto;
  bool from_query;
  float reach;
  std::vector<float> distances{};

  void pull(const Pose& pose, const Refinement& how, PullSum& sum) {
    const Pose across = from_query ? pose : pose.inverse();
    const float scale = scaleOf(pose), unit = unitOf(pose) / (from_query ? 1 : scale);
    const Eigen::Matrix3f turn = across.linear() / scaleOf(across);
    distances.clear();
    for (std::size_t i = 0, count = std::min(how.samples, from.samples().size()); i < count; ++i) {
      const SurfacePoint& sample = from.samples()[i];
      const Eigen::Vector3f point = across * sample.at;
      const std::optional<Contact> contact = how.exact ? onto.touch(point, reach * unit) : onto.touchRoughly(point);
      if (!contact || contact->distance >= reach * unit) continue;
      distances.push_back(contact->distance / unit);
      const float facing = contact->normal.dot(turn * sample.normal);
      const float weight = pullWeight(contact->distance, reach * unit) * (0.1F + facing * facing) / (reach * reach);
      const float height = contact->normal.dot(point - contact->at);
      // Levers reach to the contact and not to the sample; otherwise shrinking would count as getting nearer.
      if (from_query) {
        sum.add(contact->at, contact->normal, height, weight);
      } else {
        const Eigen::Vector3f normal = across.linear().transpose() * contact->normal;
        sum.add(pose * contact->at, normal * scale, -height * scale, weight);
      }
    }
  }

  /// Narrows to the noise that is left, but not while the pose still moves. Returns whether it changed much.
  bool narrow(float moved, float least) {
    const float before = reach;
    reach = std::min(reach, std::max({5 * quantile(distances, 0.5), 0.25F * reach, 3 * moved, least}));
    return reach < 0.7F * before;
  }
};

float roughCover(const Shape& from, const Shape& onto, const Pose& across, float scale, std::size_t samples,
                 float reach, float to_beat) {
  const Eigen::Matrix3f turn = across.linear() / scale;
  const std::size_t count = std::min(samples, from.samples().size());
  float total = 0;
  for (std::size_t i = 0; i < count; ++i) {
    if (i % 8 == 0 && total + 1 < to_beat * static_cast<float>(i)) return 0;
    const SurfacePoint& sample = from.samples()[i];
    const std::optional<Contact> contact = onto.touchRoughly(across * sample.at);
    if (!contact) continue;
    const float facing = contact->normal.dot(turn * sample.normal);
    total += pullWeight(contact->distance, reach) * (0.25F + 0.75F * facing * facing);
  }
  return shareOf(total, count);
}

}  // namespace

void PullSum::add(const Eigen::Vector3f& at, const Eigen::Vector3f& normal, float gap, float weight) {
  const Eigen::Vector3f lever = at - centre_;
  if (freedom_ == Freedom::kStretch) {
    Eigen::Matrix<float, 16, 1> row;
    row << lever.x() * normal, lever.y() * normal, lever.z() * normal, normal, gap, 0, 0, 0;
    stretched_.topLeftCorner<12, 13>() += (weight * row.head<12>()).lazyProduct(row.head<13>().transpose());
    return;
  }
  Eigen::Matrix<float, 8, 1> row;
  row << lever.cross(normal), normal, freedom_ == Freedom::kRigid ? 0 : lever.dot(normal), gap;
  similar_ += (weight * row).lazyProduct(row.transpose());
}

Pose PullSum::step() const {
  Pose motion = Pose::Identity();
  if (freedom_ == Freedom::kStretch) {
    const auto change = solveDamped<12>(stretched_.topLeftCorner<12, 12>(), stretched_.col(12).head<12>());
    motion.matrix() += Eigen::Matrix<float, 3, 4>(change.data());
  } else {
    const auto change = solveDamped<7>(similar_.topLeftCorner<7, 7>(), similar_.col(7).head<7>());
    const Eigen::Quaternionf turn(1, change[0] / 2, change[1] / 2, change[2] / 2);
    motion.linear() = std::exp(std::clamp(change[6], -0.2F, 0.2F)) * turn.normalized().toRotationMatrix();
    motion.translation() = change.segment<3>(3);
  }
  if (!motion.matrix().allFinite() || motion.linear().determinant() < 0.2F) return Pose::Identity();
  motion.translation() += centre_ - motion.linear() * centre_;
  return motion;
}

Pose refine(const Shape& model, const Shape& query, Pose pose, const Refinement& how) {
  std::array<Side, 2> sides{{{query, model, true, how.reach}, {model, query, false, how.reach}}};
  for (int step = 0; step < how.steps; ++step) {
    PullSum sum(scaleOf(pose) < 1 ? pose.translation().eval() : Eigen::Vector3f::Zero(), how.freedom);
    for (Side& side : sides) side.pull(pose, how, sum);
    Pose next = sum.step() * pose;
    if (how.freedom == Freedom::kStretch) next = withStretchBounded(next);
    const float moved = gapBetween(pose, next) / 2;
    pose = next;
    bool narrowed = false;
    for (Side& side : sides) narrowed |= side.narrow(moved, how.exact ? 4e-4F : 0.07F);
    if (!narrowed && moved < 0.02F * std::min(sides[0].reach, sides[1].reach)) break;
  }
  return pose;
}

float roughFit(const Shape& model, const Shape& query, const Pose& pose, std::size_t samples, float reach,
               float to_beat) {
  constexpr float kBonus = 0.25F;
  const float scale = scaleOf(pose), length = reach * std::min(1.0F, scale);
  const auto cover = [&](bool of_query, float least) {
    return of_query ? roughCover(query, model, pose, scale, samples, length, least)
                    : roughCover(model, query, pose.inverse(), 1 / scale, samples, length / scale, least);
  };
  const bool query_smaller = scale * scale * query.area() < model.area();
  const float smaller = cover(query_smaller, to_beat / (1 + kBonus));
  return smaller == 0 ? 0 : smaller + kBonus * cover(!query_smaller, 0);
}

}  // namespace pcl_copydetect
