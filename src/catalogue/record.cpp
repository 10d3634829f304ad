#include "catalogue/record.h"

#include <unordered_set>

#include "catalogue/packing.h"
#include "describe/described.h"

namespace pcl_copydetect {

Record::Record(std::string name, const Geometry& cleaned_geometry, std::string stamp) {
  constexpr std::size_t kStoredKeys = 96;
  const Described shape(cleaned_geometry);
  model = {{std::move(name), shape.sha256(), cleaned_geometry.points.size(), cleaned_geometry.triangles.size()},
           0,
           std::move(stamp),
           wholeCodes(shape)};
  packed = pack(shape);
  keys = triangleKeys(shape, 2 * kStoredKeys);
  std::unordered_set<std::uint32_t> seen;
  keys.erase(
      std::remove_if(keys.begin(), keys.end(), [&](const TriangleKey& key) { return !seen.insert(key.key).second; }),
      keys.end());
  keys.resize(std::min(keys.size(), kStoredKeys));
  for (const Ball& ball : shape.sparse()) balls.push_back({ball.code, placeOf(ball)});
}

}  // namespace pcl_copydetect
