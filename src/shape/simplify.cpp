#include <pcl_copydetect/simplify.h>

#include "shape/mesh.h"
#include "shape/shape.h"

namespace pcl_copydetect {

Geometry simplified(Geometry geometry, std::size_t count) {
  constexpr float kMostError = 0.02F;
  geometry = cleaned(std::move(geometry));
  if (geometry.isMesh()) {
    geometry.triangles = simplified(frameOf(geometry).inward(geometry.points), geometry.triangles, count, kMostError);
  } else {
    geometry.points = thinned(geometry.points, count);
  }
  geometry.objects.clear();  // the triangles are renumbered
  geometry.sha256.clear();
  return cleaned(std::move(geometry));
}

}  // namespace pcl_copydetect
