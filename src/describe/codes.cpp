#include "describe/codes.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "base/bytes.h"

namespace pcl_copydetect {

std::int32_t distance2(const Code& a, const Code& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus<>(),
                            [](int x, int y) { return (x - y) * (x - y); });
}

void setLane(CodeBlock& block, std::size_t lane, const Code& code) {
  for (std::size_t k = 0; k < kCodeSize; ++k) {
    block.pairs[k / 2][2 * lane + k % 2] = code[k];
    block.norms2[lane] += code[k] * code[k];
  }
}

void CodeSet::add(const Code& code, std::uint64_t label) {
  const std::size_t lane = labels_.size() % kCodesPerBlock;
  setLane(lane == 0 ? blocks_.emplace_back() : blocks_.back(), lane, code);
  labels_.push_back(label);
}

std::vector<LabelledCode> CodeSet::entries() const {
  std::vector<LabelledCode> entries(size());
  for (std::size_t i = 0; i < size(); ++i) {
    entries[i].label = labels_[i];
    for (std::size_t k = 0; k < kCodeSize; ++k)
      entries[i].code[k] = blocks_[i / kCodesPerBlock].pairs[k / 2][2 * (i % kCodesPerBlock) + k % 2];
  }
  return entries;
}

std::string CodeSet::bytesOfBlock(std::size_t block) const {
  ByteWriter writer;
  writer(blocks_[block]);
  for (std::size_t i = block * kCodesPerBlock; i < std::min(size(), (block + 1) * kCodesPerBlock); ++i)
    writer(labels_[i]);
  return std::move(writer.bytes);
}

void CodeSet::addBlock(std::string_view bytes) {
  if (size() % kCodesPerBlock != 0) failAsDamaged();
  ByteReader reader(bytes);
  reader(blocks_.emplace_back());
  do {
    reader(labels_.emplace_back());
  } while (!reader.atEnd() && size() % kCodesPerBlock != 0);
}

void CodeSet::improve(const Code& query, std::size_t count, std::vector<CodeHit>& hits) const {
  // Short runs let the limit tighten early, after which few codes pass it.
  constexpr std::size_t kRun = 16 * kCodesPerBlock;
  std::array<std::int32_t, kRun + kCodesPerBlock> distances2, passed;  // written before read
  for (std::size_t first = 0, run = 0; first < size(); first += run) {
    run = std::min(size() - first, hits.size() < count ? 2 * kCodesPerBlock : kRun);
    kernels::codeDistances(&blocks_[first / kCodesPerBlock], (run + kCodesPerBlock - 1) / kCodesPerBlock, query,
                           distances2.data());
    const std::int32_t limit = hits.size() < count ? INT32_MAX : hits.back().distance2 + 1;
    const std::size_t found = kernels::indicesBelow(distances2.data(), run, limit, passed.data());
    for (std::size_t i = 0; i < found; ++i) {
      const CodeHit hit{distances2[passed[i]], labels_[first + passed[i]]};
      if (hits.size() < count) {
        hits.push_back(hit);
      } else if (!(hit < hits.back())) {
        continue;
      }
      auto place = hits.end() - 1;
      for (; place != hits.begin() && hit < place[-1]; --place) *place = place[-1];
      *place = hit;
    }
  }
}

}  // namespace pcl_copydetect
