#include "scan/view_descriptor.h"

#include <Eigen/Dense>

#include "base/statistics.h"

namespace pcl_copydetect {
namespace {

// Catalogues store view descriptors, so every number in ViewDescriptor's constructor is part of their format.
constexpr float kRingWidth = 0.25F, kTiltRemoved = 0.7F, kReliefWeight = 3, kMostRelief = 1.5F;

using Flat = Eigen::Array<float, 2 * kViewBands * kWaves, 1>;

/// The height along `direction` that `share` of the silhouette lies beyond. `sorted` is by height, highest first.
float heightWithBeyond(const std::vector<std::pair<float, float>>& sorted, float share) {
  float total = 0;
  for (const auto& [height, weight] : sorted) total += weight;
  float left = share * total;
  for (const auto& [height, weight] : sorted) {
    if ((left -= weight) < 0) return height;
  }
  return sorted.back().first;
}

}  // namespace

ViewDescriptor::ViewDescriptor(const Silhouette& silhouette) {
  Eigen::Matrix4f moments = Eigen::Matrix4f::Zero();
  for (const Eigen::Vector4f& point : silhouette) {
    const Eigen::Vector4f at(point.x(), point.y(), point.z(), 1);
    moments.noalias() += point.w() * at * at.transpose();
  }
  place.radius = 1;
  if (!(moments(3, 3) > 0)) return;
  moments /= moments(3, 3);
  const Eigen::Vector3f centre = moments.col(3).head<3>();
  const Eigen::Matrix3f spread = moments.topLeftCorner<3, 3>() - centre * centre.transpose();
  place = {{centre.x(), centre.y(), centre.z()}, std::sqrt(std::max(1e-12F, spread(0, 0) + spread(1, 1)))};
  // A view's tilt changes much from one stored direction to the next, and its relief little.
  const Eigen::Matrix2f across =
      spread.topLeftCorner<2, 2>() + 1e-3F * place.radius * place.radius * Eigen::Matrix2f::Identity();
  const Eigen::Vector2f tilt = kTiltRemoved * across.inverse() * spread.col(2).head<2>();

  using Harmonics = Eigen::Array<float, 2 * kWaves, 1>;
  std::array<std::array<Harmonics, 2>, kRings + 1> sums;
  for (auto& ring : sums) ring.fill(Harmonics::Zero());
  for (const Eigen::Vector4f& point : silhouette) {
    const Eigen::Vector3f at = (point.head<3>() - centre) / place.radius;
    const float distance = at.head<2>().norm() + 1e-6F;
    const float ring = std::clamp(distance / kRingWidth - 0.6F, 0.0F, kRings - 1.0F);
    Harmonics harmonics;
    const float cosine = at.x() / distance, sine = at.y() / distance;
    harmonics.head<4>() << 1, 0, cosine, sine;
    for (Eigen::Index i = 4; i < harmonics.size(); i += 2) {
      harmonics.segment<2>(i) = 2 * cosine * harmonics.segment<2>(i - 2) - harmonics.segment<2>(i - 4);
    }
    const float relief = kReliefWeight * (at.z() - tilt.dot(at.head<2>())),
                depth = kMostRelief * relief / (kMostRelief + std::abs(relief));
    const auto inner = static_cast<std::size_t>(ring);
    const float outer_share = (ring - static_cast<float>(inner)) * point.w(), inner_share = point.w() - outer_share;
    sums[inner][0] += inner_share * harmonics;
    sums[inner][1] += inner_share * depth * harmonics;
    sums[inner + 1][0] += outer_share * harmonics;
    sums[inner + 1][1] += outer_share * depth * harmonics;
  }
  for (std::size_t wave = 0; wave < kWaves; ++wave) {
    for (std::size_t band = 0; band < kViewBands; ++band) {
      const auto ring = static_cast<float>(band % kRings), number = static_cast<float>(wave);
      // Fine waves on small rings are only noise.
      const float fineness = number / (4.0F * (ring + 1));
      const float weight = (wave == 0 ? 0.4F : 1) * std::exp(-fineness * fineness) * std::pow(ring + 1, -0.25F);
      const Eigen::Array2f term =
          weight * sums[band % kRings][band / kRings].segment<2>(static_cast<Eigen::Index>(2 * wave));
      // Softening the strongest terms keeps a long shape's length from drowning all else.
      const float softening = std::pow(
          term.square().sum() + 1e-4F * static_cast<float>(silhouette.size() * silhouette.size()) * 0.25F, -0.2F);
      waves[wave][band] = {softening * term[0], softening * term[1]};
    }
  }
  Flat::Map(waves[0][0].data()).matrix().normalize();
}

void ViewDescriptor::storeIn(ViewBlock& block, std::size_t lane) const {
  block.store(lane, waves);
}

std::vector<Silhouette> completions(const Silhouette& silhouette, std::size_t count, float share) {
  constexpr std::size_t kSides = 36;
  struct OutlineEdge {
    Eigen::Vector2f outward;
    float edge, strip;
  };
  std::vector<OutlineEdge> sides;
  std::vector<float> abruptness;
  for (std::size_t i = 0; i < kSides && !silhouette.empty(); ++i) {
    const Eigen::Vector2f outward =
        Eigen::Rotation2Df(static_cast<float>(2 * M_PI * static_cast<double>(i) / kSides)) * Eigen::Vector2f::UnitX();
    std::vector<std::pair<float, float>> heights;
    for (const Eigen::Vector4f& point : silhouette) heights.emplace_back(outward.dot(point.head<2>()), point.w());
    std::sort(heights.begin(), heights.end(), std::greater<>());
    const float edge = heightWithBeyond(heights, 0.002F), quarter = heightWithBeyond(heights, 0.25F);
    sides.push_back({outward, edge, heightWithBeyond(heights, share)});
    abruptness.push_back((edge - quarter) / (edge - heightWithBeyond(heights, 0.05F) + 0.01F));
  }
  std::vector<Silhouette> guesses;
  std::vector<Eigen::Vector2f> taken;
  for (const std::uint32_t i : bestOf(abruptness, kSides)) {
    const OutlineEdge& side = sides[i];
    const auto near = [&](const Eigen::Vector2f& other) { return other.dot(side.outward) > 0.8F; };
    if (guesses.size() == count || std::any_of(taken.begin(), taken.end(), near)) continue;
    taken.push_back(side.outward);
    // The strip's own slope carries the depth on.
    Eigen::Matrix4f moments = 1e-3F * Eigen::Matrix4f::Identity();
    for (const Eigen::Vector4f& point : silhouette) {
      const Eigen::Vector4f at(point.x(), point.y(), 1, point.z());
      if (side.outward.dot(point.head<2>()) > side.strip) moments.noalias() += point.w() * at * at.transpose();
    }
    const float slope =
        (moments.topLeftCorner<3, 3>().inverse() * moments.col(3).head<3>()).head<2>().dot(side.outward);
    const Eigen::Vector4f onward(side.outward.x(), side.outward.y(), slope, 0);
    Silhouette& guess = guesses.emplace_back(silhouette);
    for (const Eigen::Vector4f& point : silhouette) {
      const float height = side.outward.dot(point.head<2>());
      if (height > side.strip) guess.emplace_back(point + 2.2F * (side.edge - height) * onward);
    }
  }
  return guesses;
}

}  // namespace pcl_copydetect
