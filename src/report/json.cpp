#include <pcl_copydetect/json.h>

#include <pcl_copydetect/names.h>

namespace pcl_copydetect {
namespace {

void escapeStrings(Json& value) {
  if (value.is_string()) value = escaped(value.get_ref<std::string&>(), Escape::kInvalidUtf8);
  if (value.is_structured()) std::for_each(value.begin(), value.end(), escapeStrings);
}

Json objectOf(const Tags& tags) {
  Json object = Json::object();
  for (const auto& [key, value] : tags) object[escaped(key, Escape::kInvalidUtf8)] = value;
  return object;
}

}  // namespace

std::string toLine(Json value) {
  escapeStrings(value);
  // In ASCII, which leaves no control character for a terminal to act on.
  return value.dump(-1, ' ', true, Json::error_handler_t::replace);
}

Json toJson(const Eigen::Vector3d& vector) {
  return {vector.x(), vector.y(), vector.z()};
}

Json toJson(const Eigen::Affine3d& transform) {
  const Eigen::Matrix4d by_rows = transform.matrix().transpose();
  return std::vector<double>(by_rows.data(), by_rows.data() + by_rows.size());
}

Json toJson(const std::string& model, const std::string& query, const Match& match) {
  Json regions = Json::array();
  for (const Region& region : match.regions) {
    Json& own = regions.emplace_back(Json{{"transform", toJson(region.transform)},
                                          {"query_coverage", region.query_coverage},
                                          {"model_coverage", region.model_coverage}});
    if (!region.query_part.empty()) own["query_part"] = region.query_part;
    if (!region.model_part.empty()) own["model_part"] = region.model_part;
  }
  Json line{{"model", model},
            {"query", query},
            {"verdict", toString(match.verdict)},
            {"score", match.score},
            {"query_coverage", match.query_coverage},
            {"model_coverage", match.model_coverage},
            {"scale", match.scale},
            {"stretch", toJson(match.stretch)},
            {"mirrored", match.mirrored},
            {"deformed", match.deformed},
            {"residual", match.residual},
            {"tolerance", match.tolerance},
            {"transform", toJson(match.transform)},
            {"changes", changesIn(match)},
            {"chance", match.chance},
            {"regions", regions},
            {"summary", describe(match)}};
  if (match.relation) line["relation"] = toString(*match.relation);
  return line;
}

Json toJson(const std::string& query, const Hit& hit) {
  Json line = toJson(hit.model, query, hit);
  line["tags"] = objectOf(hit.tags);
  return line;
}

Json toJson(const CatalogueEntry& entry) {
  return {{"model", entry.name},    {"points", entry.points}, {"triangles", entry.triangles},
          {"sha256", entry.sha256}, {"file", entry.file},     {"tags", objectOf(entry.tags)},
          {"stock", entry.stock}};
}

Json toJson(const PaperMeasures& measures) {
  return {{"lr", measures.lr},
          {"lr_times_m", measures.lr_times_m},
          {"kurt", measures.kurt},
          {"kurt_share", measures.kurt_share},
          {"corr", measures.corr},
          {"model_points", measures.model_points},
          {"query_points", measures.query_points},
          {"segments", measures.segments},
          {"downsampling", toString(measures.downsampling)},
          {"iterations", measures.registration.iterations}};
}

Json toJson(const std::string& query, const SceneObject& object) {
  Json matches = Json::array();
  for (const Candidate& candidate : object.candidates) {
    Json match{{"model", candidate.model},
               {"score", candidate.score},
               {"verified", candidate.verified},
               {"tags", objectOf(candidate.tags)}};
    if (const std::optional<ScanPose>& pose = candidate.pose) {
      match.update({{"transform", toJson(pose->transform)},
                    {"fit", pose->fit},
                    {"explained", pose->explained},
                    {"missing", pose->missing},
                    {"residual", pose->residual},
                    {"pose", toJson(pose->pose)},
                    {"alternatives", Json::array()},
                    {"chance", pose->chance},
                    {"differences", Json::array()}});
      for (const Eigen::Isometry3d& other : pose->alternatives) match["alternatives"].push_back(toJson(other));
      for (const ScanDifference& place : pose->differences) {
        match["differences"].push_back({{"kind", place.kind == ScanDifference::kExtra ? "extra" : "missing"},
                                        {"centre", toJson(place.centre)},
                                        {"area", place.area}});
      }
    }
    if (!candidate.indistinguishable.empty()) match["indistinguishable"] = candidate.indistinguishable;
    matches.push_back(match);
  }
  Json line{{"query", query}, {"matches", matches}, {"summary", describe(object.candidates)}};
  if (object.id) line["id"] = *object.id;
  if (!object.points.points.empty()) {
    line.update({{"points", object.points.points.size()}, {"centre", toJson(object.points.bounds().center())}});
  }
  return line;
}

}  // namespace pcl_copydetect
