#include "describe/marks.h"

namespace pcl_copydetect {

Marks marksOf(const Described& shape, const std::vector<TriangleKey>& keys) {
  Marks marks{shape.connectivity().mark(), {}};
  for (std::size_t i = 0; i < std::min(keys.size(), marks.triangles.size()); ++i) marks.triangles[i] = keys[i].key;
  return marks;
}

}  // namespace pcl_copydetect
