#include "spatial/tree_parts.h"

#include "base/parallel.h"

namespace pcl_copydetect {

BoxLevels stacked(std::vector<Eigen::AlignedBox3f> boxes) {
  const Eigen::AlignedBox3f nowhere(Eigen::Vector3f::Constant(kFarAway));
  BoxLevels levels;
  do {
    std::vector<BoxNode>& nodes = levels.emplace_back(std::max<std::size_t>(1, chunkCount(boxes.size(), kFanOut)));
    std::vector<Eigen::AlignedBox3f> parents(nodes.size());
    for (std::size_t i = 0; i < nodes.size() * kFanOut; ++i) {
      const Eigen::AlignedBox3f& box = i < boxes.size() ? boxes[i] : nowhere;
      setLane(nodes[i / kFanOut].low, i, box.min());
      setLane(nodes[i / kFanOut].high, i, box.max());
      if (i < boxes.size()) parents[i / kFanOut].extend(box);
    }
    boxes = std::move(parents);
  } while (boxes.size() > 1);
  return levels;
}

}  // namespace pcl_copydetect
