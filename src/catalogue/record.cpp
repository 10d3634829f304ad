#include "catalogue/record.h"

#include "catalogue/packing.h"

namespace pcl_copydetect {

Record::Record(std::string name, const Geometry& cleaned_geometry, std::string stamp) {
  const Described shape(cleaned_geometry);
  keys = distinctKeys(shape);
  model = {{std::move(name), shape.sha256(), cleaned_geometry.points.size(), cleaned_geometry.triangles.size()},
           0,
           std::move(stamp),
           wholeCodes(shape),
           marksOf(shape, keys)};
  packed = pack(shape);
  for (const Ball& ball : shape.sparse()) balls.push_back({ball.code, placeOf(ball)});
}

}  // namespace pcl_copydetect
