#include "align/guesses.h"

#include <Eigen/Dense>
#include <unordered_map>

#include "base/random.h"
#include "base/statistics.h"
#include "base/svd.h"
#include "describe/codes.h"

namespace pcl_copydetect {
namespace {

Eigen::Matrix3f flip(unsigned int axes) {
  const auto sign = [&](unsigned int bit) { return (axes & bit) != 0 ? -1.0F : 1.0F; };
  return Eigen::Vector3f(sign(1), sign(2), sign(4)).asDiagonal();
}

/// From a unit frame to the triangle's: on its longest edge and its normal, and as large as that edge.
Pose placeOf(const Shape& shape, const TriangleKey& key) {
  const Points& at = shape.vertices();
  const Eigen::Vector3f &a = at[key.corners[0]], edge = at[key.corners[1]] - a;
  const Eigen::Vector3f normal = edge.cross(at[key.corners[2]] - a).normalized();
  Pose place;
  place.matrix() << edge, normal.cross(edge), normal * edge.norm(), a;
  return place;
}

}  // namespace

std::vector<Pose> guessFromTriangles(const Described& model, const Described& query) {
  if (!model.isMesh() || !query.isMesh()) return {};
  std::unordered_multimap<std::uint32_t, const TriangleKey*> of_model(model.keys().size());
  for (const TriangleKey& key : model.keys()) of_model.emplace(key.key, &key);
  constexpr std::size_t kMostPoses = 400, kMostPairs = 1500;
  std::vector<Pose> poses;
  std::vector<float> votes, sizes;
  std::size_t pairs = 0;
  for (const TriangleKey& key : query.keys()) {
    for (auto [twin, end] = of_model.equal_range(key.key); twin != end && pairs++ < kMostPairs; ++twin) {
      const Pose from_query = placeOf(query, key).inverse(), to_model = placeOf(model, *twin->second);
      for (const unsigned int mirror : {0U, 4U}) {
        const Pose pose = to_model * Pose(flip(mirror)) * from_query;
        const float near2 = 1e-3F * pose.linear().squaredNorm();
        std::size_t same = 0;
        while (same < poses.size() && (poses[same].matrix() - pose.matrix()).squaredNorm() > near2) ++same;
        if (same == poses.size() && same < kMostPoses) {
          poses.push_back(pose);
          votes.push_back(0);
          sizes.push_back(0);
        }
        if (same == poses.size()) continue;
        votes[same] += 1;
        if (key.size > sizes[same]) std::tie(poses[same], sizes[same]) = std::pair(pose, key.size);  // more precise
      }
    }
  }
  return reordered(poses, bestOf(votes, 32));
}

std::optional<PosePair> guessFromConnectivity(const Described& model, const Described& query) {
  if (!sameConnectivity(model, query)) return std::nullopt;
  const auto &ours = model.connectivity().landmarks, &theirs = query.connectivity().landmarks;
  if (ours.size() < 8 || ours.size() != theirs.size()) return std::nullopt;
  Eigen::Matrix4d within = Eigen::Matrix4d::Zero(), across = within;
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const Eigen::Vector4d from = theirs[i].cast<double>().homogeneous();
    within += from * from.transpose();
    across += ours[i].cast<double>().homogeneous().eval() * from.transpose();
  }
  const Eigen::Vector3d from = within.col(3).head<3>() / within(3, 3), to = across.col(3).head<3>() / within(3, 3);
  const Eigen::Matrix3d spread = within.topLeftCorner<3, 3>() / within(3, 3) - from * from.transpose();
  const Eigen::Matrix3d cross = across.topLeftCorner<3, 3>() / within(3, 3) - to * from.transpose();
  const Eigen::Matrix3d turn = Svd(cross).turn(), similar = turn * (turn.transpose() * cross).trace() / spread.trace();
  const Eigen::Matrix3d damping = 1e-4 * spread.trace() * Eigen::Matrix3d::Identity();
  const auto pose_of = [&](const Eigen::Matrix3d& linear) {
    Pose pose(linear.cast<float>());
    pose.translation() = (to - linear * from).cast<float>();
    return pose;
  };
  const PosePair poses{pose_of(similar), pose_of((cross + similar * damping) * (spread + damping).inverse())};
  const auto plausible = [](const Pose& pose) { return std::abs(std::log(scaleOf(pose))) < 1.5F; };
  return plausible(poses.similar) && plausible(poses.stretched) ? std::optional(poses) : std::nullopt;
}

Pose stretchedToFit(const Shape& model, const Shape& query, const Pose& pose) {
  const Eigen::Vector3d ours = model.frame().spread.cast<double>().array() + 0.02;
  const Eigen::Vector3d theirs = query.frame().spread.cast<double>().array() + 0.02;
  const Eigen::Matrix3d turn = Svd(ours.asDiagonal() * pose.linear().cast<double>() * theirs.asDiagonal()).turn();
  return Pose((ours.asDiagonal() * turn * theirs.cwiseInverse().asDiagonal()).cast<float>());
}

std::vector<Pose> guessFromAxes(const Shape& model, const Shape& query) {
  const Eigen::Vector3f &ours = model.frame().spread, &theirs = query.frame().spread;
  const auto ratio = [&](int axis) {
    return std::max((ours[axis + 1] + 0.01F) / (ours[axis] + 0.01F),
                    (theirs[axis + 1] + 0.01F) / (theirs[axis] + 0.01F));
  };
  // Axes of about equal spread can lie anywhere in their plane.
  constexpr float kLoose = 0.8F;
  std::vector<Eigen::Matrix3f> turns{Eigen::Matrix3f::Identity()};
  for (const int axis : {0, 1}) {
    for (int step = 1; step < 12 && ratio(axis) > kLoose; ++step) {
      const Eigen::AngleAxisf turn(static_cast<float>(step * M_PI / 12), Eigen::Vector3f::Unit(axis == 0 ? 2 : 0));
      turns.push_back(turn.toRotationMatrix());
    }
  }
  Random random(0);
  while (ratio(0) > kLoose && ratio(1) > kLoose && turns.size() < 300)
    turns.emplace_back(random.rotation().cast<float>());
  std::vector<Pose> poses;
  for (const Eigen::Matrix3f& turn : turns) {
    for (unsigned int axes = 0; axes < 8; ++axes) poses.emplace_back(turn * flip(axes));
  }
  return poses;
}

std::vector<Pose> guessFromBalls(const std::vector<Ball>& sparse_of_model, const std::vector<Ball>& dense_of_query) {
  constexpr std::size_t kEach = 3, kPairs = 200;
  CodeSet codes;
  for (std::size_t i = 0; i < dense_of_query.size(); ++i) codes.add(dense_of_query[i].code, i);
  std::vector<std::pair<const Ball*, const Ball*>> pairs;
  std::vector<float> merits;
  for (const Ball& ball : sparse_of_model) {
    std::vector<CodeHit> hits;
    codes.improve(ball.code, 12, hits);
    for (std::size_t i = 0; i < std::min(kEach, hits.size()); ++i) {
      pairs.emplace_back(&ball, &dense_of_query[hits[i].label]);
      // A ball on a flat or a rod is near to many, and says little about the pose.
      merits.push_back(shareOf(hits.back().distance2 + 100, hits[i].distance2 + 100));
    }
  }
  std::vector<Pose> poses;
  for (const auto& [ours, theirs] : reordered(pairs, bestOf(merits, kPairs))) {
    for (unsigned int axes = 0; axes < 8; ++axes) {
      Pose& pose =
          poses.emplace_back(ours->radius / theirs->radius * ours->axes * flip(axes) * theirs->axes.transpose());
      pose.translation() = ours->centre - pose.linear() * theirs->centre;
    }
  }
  return poses;
}

std::vector<Pose> twinsOf(const Pose& pose) {
  std::vector<Pose> twins;
  for (unsigned int axes = 1; axes < 8; ++axes) {
    twins.push_back(Pose(flip(axes)) * pose);
    twins.push_back(pose * Pose(flip(axes)));
  }
  return twins;
}

}  // namespace pcl_copydetect
