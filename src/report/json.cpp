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

Json toJson(const std::string& model, const std::string& query, const Match& match) {
  return {{"model", model},
          {"query", query},
          {"verdict", toString(match.verdict)},
          {"score", match.score},
          {"query_coverage", match.query_coverage},
          {"model_coverage", match.model_coverage},
          {"scale", match.scale},
          {"stretch", toJson(match.stretch)},
          {"mirrored", match.mirrored},
          {"residual", match.residual},
          {"tolerance", match.tolerance},
          {"transform", toJson(match.transform)},
          {"changes", changesIn(match)},
          {"summary", describe(match)}};
}

}  // namespace pcl_copydetect
