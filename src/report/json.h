#pragma once

#include <Eigen/Geometry>
#include <nlohmann/json.hpp>

namespace pcl_copydetect {

using Json = nlohmann::ordered_json;

/// One line. Bytes that are not UTF-8, as a file name may hold, become U+FFFD.
std::string toLine(const Json& value);

Json toJson(const Eigen::Vector3d& vector);
/// Sixteen numbers, row by row.
Json toJson(const Eigen::Affine3d& transform);

}  // namespace pcl_copydetect
