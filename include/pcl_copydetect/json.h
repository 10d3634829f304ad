#pragma once

#include <pcl_copydetect/identify.h>
#include <pcl_copydetect/paper.h>

#include <nlohmann/json.hpp>

// The objects that the tools write with --json. In the target pcl_copydetect::io; it needs nlohmann/json.
namespace [[gnu::visibility("default")]] pcl_copydetect {

using Json = nlohmann::ordered_json;

/// One line. Bytes that are not UTF-8, as a file name may hold, become U+FFFD.
std::string toLine(Json value);

Json toJson(const Eigen::Vector3d& vector);
/// Sixteen numbers, row by row.
Json toJson(const Eigen::Affine3d& transform);
Json toJson(const std::string& model, const std::string& query, const Match& match);
Json toJson(const std::string& query, const Hit& hit);
Json toJson(const CatalogueEntry& entry);
Json toJson(const PaperMeasures& measures);
Json toJson(const std::string& query, const SceneObject& object);

}  // namespace pcl_copydetect
