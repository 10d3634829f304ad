#include "report/json.h"

namespace pcl_copydetect {

std::string toLine(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json toJson(const Eigen::Vector3d& vector) {
  return {vector.x(), vector.y(), vector.z()};
}

Json toJson(const Eigen::Affine3d& transform) {
  const Eigen::Matrix4d by_rows = transform.matrix().transpose();
  return std::vector<double>(by_rows.data(), by_rows.data() + by_rows.size());
}

}  // namespace pcl_copydetect
