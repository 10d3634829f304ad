#include "describe/descriptors.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/bytes.h"

namespace pcl_copydetect {

std::int32_t distance2(const Descriptor& a, const Descriptor& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus<>(),
                            [](int x, int y) { return (x - y) * (x - y); });
}

void setLane(DescriptorBlock& block, std::size_t lane, const Descriptor& descriptor) {
  for (std::size_t k = 0; k < kDescriptorSize; ++k) {
    block.pairs[k / 2][2 * lane + k % 2] = descriptor[k];
    block.norms2[lane] += descriptor[k] * descriptor[k];
  }
}

void DescriptorSet::add(const Descriptor& descriptor, std::uint64_t label) {
  const std::size_t lane = labels_.size() % kDescriptorsPerBlock;
  setLane(lane == 0 ? blocks_.emplace_back() : blocks_.back(), lane, descriptor);
  labels_.push_back(label);
}

std::vector<LabelledDescriptor> DescriptorSet::entries() const {
  std::vector<LabelledDescriptor> entries(size());
  for (std::size_t i = 0; i < size(); ++i) {
    entries[i].label = labels_[i];
    for (std::size_t k = 0; k < kDescriptorSize; ++k)
      entries[i].descriptor[k] = blocks_[i / kDescriptorsPerBlock].pairs[k / 2][2 * (i % kDescriptorsPerBlock) + k % 2];
  }
  return entries;
}

std::string DescriptorSet::bytesOfBlock(std::size_t block) const {
  ByteWriter writer;
  writer(blocks_[block]);
  for (std::size_t i = block * kDescriptorsPerBlock; i < std::min(size(), (block + 1) * kDescriptorsPerBlock); ++i)
    writer(labels_[i]);
  return std::move(writer.bytes);
}

void DescriptorSet::addBlock(std::string_view bytes) {
  if (size() % kDescriptorsPerBlock != 0) failAsDamaged();
  ByteReader reader(bytes);
  reader(blocks_.emplace_back());
  do {
    reader(labels_.emplace_back());
  } while (!reader.atEnd() && size() % kDescriptorsPerBlock != 0);
}

void DescriptorSet::improve(const Descriptor& query, std::size_t count, std::vector<DescriptorHit>& hits,
                            const LabelFilter& admits) const {
  // Short runs let the limit tighten early, after which few descriptors pass it.
  constexpr std::size_t kRun = 16 * kDescriptorsPerBlock;
  std::array<std::int32_t, kRun + kDescriptorsPerBlock> distances2, passed;  // written before read
  for (std::size_t first = 0, run = 0; first < size(); first += run) {
    run = std::min(size() - first, hits.size() < count ? 2 * kDescriptorsPerBlock : kRun);
    kernels::descriptorDistances(&blocks_[first / kDescriptorsPerBlock],
                                 (run + kDescriptorsPerBlock - 1) / kDescriptorsPerBlock, query, distances2.data());
    const std::int32_t limit = hits.size() < count ? INT32_MAX : hits.back().distance2 + 1;
    const std::size_t found = kernels::indicesBelow(distances2.data(), run, limit, passed.data());
    for (std::size_t i = 0; i < found; ++i) {
      const DescriptorHit hit{distances2[passed[i]], labels_[first + passed[i]]};
      if ((hits.size() == count && !(hit < hits.back())) || (admits && !admits(hit.label))) continue;
      if (hits.size() < count) hits.push_back(hit);
      auto place = hits.end() - 1;
      for (; place != hits.begin() && hit < place[-1]; --place) *place = place[-1];
      *place = hit;
    }
  }
}

}  // namespace pcl_copydetect
