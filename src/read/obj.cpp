#include <pcl_copydetect/error.h>

#include "base/polygons.h"
#include "read/formats.h"
#include "read/text.h"

namespace pcl_copydetect {

Geometry parseObj(std::string_view bytes) {
  std::string storage;
  TextCursor cursor(asUtf8(bytes, storage));
  Geometry geometry;
  Polygons polygons;
  for (; cursor.seekWord(); cursor.skipLine()) {
    const std::string_view keyword = cursor.word();
    if (keyword == "v") {
      geometry.points.push_back(cursor.point());
    } else if (keyword == "f") {
      while (!cursor.atLineEnd()) {
        const std::int64_t index = cursor.integer();
        polygons.addCorner(index < 0 ? static_cast<std::int64_t>(geometry.points.size()) + index : index - 1);
        cursor.skipToBlank();
      }
      polygons.endFace();
    } else if (keyword == "surf") {
      cursor.fail("free-form surfaces are not read; export the model as polygons");
    }
  }
  if (geometry.points.empty()) throw Error("is not an OBJ model: it has no vertices");
  polygons.moveInto(geometry);
  return geometry;
}

}  // namespace pcl_copydetect
