#include "spatial/voxels.h"

#include <algorithm>

#include "base/random.h"

namespace pcl_copydetect {
namespace {

constexpr std::uint32_t kFree = UINT32_MAX;
constexpr std::uint64_t kRow = 1U << 21U;

}  // namespace

Voxels::Voxels(const Points& points, float side) : cell_of_(points.size()), slots_(1024, kFree) {
  constexpr float kMiddle = kRow / 2.0F;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Eigen::Array3i at = (points[i].array().cast<double>() / side + kMiddle).max(1).min(kRow - 2).cast<int>();
    const std::uint64_t key = (at.z() * kRow + at.y()) * kRow + at.x();
    std::uint32_t& slot = slots_[slotOf(key)];
    if (slot == kFree) {
      slot = keys_.size();
      keys_.push_back(key);
    }
    cell_of_[i] = slot;
    if (2 * keys_.size() < slots_.size()) continue;
    slots_.assign(4 * slots_.size(), kFree);
    for (std::uint32_t cell = 0; cell < keys_.size(); ++cell) slots_[slotOf(keys_[cell])] = cell;
  }
}

std::size_t Voxels::slotOf(std::uint64_t key) const {
  std::size_t at = scramble(key) & (slots_.size() - 1);
  while (slots_[at] != kFree && keys_[slots_[at]] != key) at = (at + 1) & (slots_.size() - 1);
  return at;
}

std::vector<std::vector<std::uint32_t>> Voxels::clusters() const {
  std::vector<std::uint32_t> cluster_of(keys_.size(), kFree), open;
  std::uint32_t count = 0;
  for (std::uint32_t start = 0; start < keys_.size(); ++start) {
    if (cluster_of[start] != kFree) continue;
    cluster_of[start] = count;
    for (open = {start}; !open.empty();) {
      const std::uint64_t corner = keys_[open.back()] - (kRow + 1) * kRow - 1;
      open.pop_back();
      for (std::uint64_t i = 0; i < 27; ++i) {
        const std::uint32_t cell = slots_[slotOf(corner + (i / 9 * kRow + i / 3 % 3) * kRow + i % 3)];
        if (cell == kFree || cluster_of[cell] != kFree) continue;
        cluster_of[cell] = count;
        open.push_back(cell);
      }
    }
    ++count;
  }
  std::vector<std::vector<std::uint32_t>> clusters(count);
  for (std::uint32_t i = 0; i < cell_of_.size(); ++i) clusters[cluster_of[cell_of_[i]]].push_back(i);
  std::stable_sort(clusters.begin(), clusters.end(), [](const auto& a, const auto& b) { return a.size() > b.size(); });
  return clusters;
}

Points Voxels::means(const Points& points) const {
  std::vector<Eigen::Vector4d> sums(keys_.size(), Eigen::Vector4d::Zero());
  for (std::size_t i = 0; i < points.size(); ++i) sums[cell_of_[i]] += points[i].cast<double>().homogeneous();
  Points means(sums.size());
  std::transform(sums.begin(), sums.end(), means.begin(),
                 [](const Eigen::Vector4d& sum) { return sum.hnormalized().cast<float>().eval(); });
  return means;
}

}  // namespace pcl_copydetect
