#include "report/report.h"

#include "align/hypothesis.h"
#include "base/svd.h"
#include "report/page_parts.h"
#include "report/pictures.h"
#include "report/places.h"

namespace pcl_copydetect {
namespace {

const std::string_view kScript =
#include "page.js.inc"
    ;

/// Draws both shapes in the model's frame, or each in its own if there is no pose. A `deformed` match is coloured
/// by place and not by distance.
Json drawPair(const Geometry& model, const Geometry& query, const std::vector<Eigen::Affine3d>& transforms,
              double tolerance, const Match* deformed, std::size_t budget, Json& entry) {
  const Shape model_shape(model), query_shape(query);
  std::vector<Pose> poses, inverses;
  for (const Eigen::Affine3d& transform : transforms) poses.push_back(poseOf(model_shape, query_shape, transform));
  if (poses.empty()) poses.push_back(Pose::Identity());
  std::transform(poses.begin(), poses.end(), std::back_inserter(inverses),
                 [](const Pose& own) { return own.inverse(); });
  Pose pose = poses[0];
  // The reader must see the stretch, which the transform would take out.
  if (deformed != nullptr) pose.linear() = scaleOf(pose) * Svd(pose.linear().cast<double>()).turn().cast<float>();
  // The legend goes to twice the tolerance.
  const float far = 2 * static_cast<float>(tolerance) * unitOf(pose);
  std::array<Display, 2> displays;
  parallelFor(2, [&](std::size_t i) {
    displays[i] = i == 0 ? displayOf(model_shape, query_shape, inverses, far / scaleOf(pose), budget)
                         : displayOf(query_shape, model_shape, poses, far, budget);
  });
  if (deformed != nullptr) {
    const PlaceColours places(model_shape, query_shape, *deformed);
    displays[0].colours = places.onModel(displays[0].mesh.vertices);
    displays[1].colours = places.onQuery(displays[1].mesh.vertices);
  }
  const float radius =
      staged(displays, pose, upOf(model_shape, entry["model"]["name"]), far / scaleOf(pose) / 2).radius;
  entry["model"]["thumbnail"] = base64(thumbnailOf(displays[0].mesh, radius));
  entry["query"]["thumbnail"] = base64(thumbnailOf(displays[1].mesh, radius));
  entry["legend"] = far * model_shape.frame().radius;
  entry["posed"] = !transforms.empty();
  return {{"model", asJson(displays[0], radius, far / scaleOf(pose))}, {"query", asJson(displays[1], radius, far)}};
}

/// Fills the item's entry in the list, and returns its shapes.
Json prepare(const ReportItem& item, std::size_t budget, Json& entry) {
  entry = {{"heading", item.heading}, {"model", {{"name", item.model.name}}}, {"query", {{"name", item.query.name}}}};
  double tolerance = 0.03;
  std::vector<Eigen::Affine3d> transforms;
  if (const std::optional<Eigen::Affine3d> largest = transformOf(item)) transforms.push_back(*largest);
  const auto* match = std::get_if<Match>(&item.finding);
  if (match != nullptr) {
    entry["match"] = toJson(item.model.name, item.query.name, *match);
    tolerance = std::max(0.002, match->tolerance);
    for (std::size_t i = 1; i < match->regions.size(); ++i) transforms.push_back(match->regions[i].transform);
  } else if (const auto* candidate = std::get_if<Candidate>(&item.finding)) {
    entry["candidate"] = toJson("", SceneObject{{}, {*candidate}})["matches"][0];
  }
  try {
    const Geometry query = item.query.load();
    entry["query"] = factsOf(item.query.name, query);
    if (!item.model.load) {
      const Shape shape(query);
      entry["query"]["thumbnail"] = base64(thumbnailOf({shape.vertices(), shape.triangles()}, 2));
      return nullptr;
    }
    const Geometry model = item.model.load();
    entry["model"] = factsOf(item.model.name, model);
    return drawPair(model, query, transforms, tolerance, match != nullptr && match->deformed ? match : nullptr, budget,
                    entry);
  } catch (const Error& error) {
    entry["failure"] = error.what();
    return nullptr;
  }
}

}  // namespace

std::optional<Eigen::Affine3d> transformOf(const ReportItem& item) {
  if (const auto* match = std::get_if<Match>(&item.finding)) return match->transform;
  const auto* candidate = std::get_if<Candidate>(&item.finding);
  return candidate != nullptr && candidate->pose ? std::optional(candidate->pose->transform) : std::nullopt;
}

std::string reportPage(const std::string& title, const std::vector<ReportItem>& items, const Progress& progress) {
  constexpr std::size_t kAllTriangles = 1'600'000;
  const std::size_t budget = std::clamp<std::size_t>(kAllTriangles / (2 * items.size() + 1), 600, kMostDrawn);
  std::vector<Json> entries(items.size());
  std::vector<std::string> shapes(items.size());
  ProgressCounter counter(progress, items.size());
  parallelFor(items.size(), [&](std::size_t i) {
    shapes[i] = dataElement("shapes-" + std::to_string(i), prepare(items[i], budget, entries[i]));
    counter.step();
  });
  return pageOf({{"title", title}, {"version", PCL_COPYDETECT_VERSION}, {"items", entries}}, shapes, kScript);
}

}  // namespace pcl_copydetect
