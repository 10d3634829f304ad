#include "report/report.h"

#include <openssl/evp.h>

#include <boost/algorithm/string/replace.hpp>

#include "align/hypothesis.h"
#include "base/svd.h"
#include "read/file_bytes.h"
#include "report/display.h"
#include "report/json.h"
#include "report/pictures.h"
#include "report/places.h"

namespace pcl_copydetect {
namespace {

const std::string_view kThree =
#include "three.min.js.inc"
    ;
const std::string_view kPage =
#include "page.html.inc"
    ;
const std::string_view kStyle =
#include "page.css.inc"
    ;
const std::string_view kViewer =
#include "viewer.js.inc"
    ;
const std::string_view kScript =
#include "page.js.inc"
    ;

std::string base64(std::string_view bytes) {
  std::string text(4 * chunkCount(bytes.size(), 3) + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
  return text;
}

template <typename Number>
std::string base64(const std::vector<Number>& numbers) {
  return base64({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
}

/// Text in a script element ends at "</script", whatever its type, so no "<" may stand in it.
std::string dataElement(const std::string& id, const Json& data) {
  return R"(<script type="application/json" id=")" + id + R"(">)" +
         boost::replace_all_copy(toLine(data), "<", "\\u003c") + "</script>\n";
}

Json asJson(const Display& display, float radius, float far) {
  std::vector<std::int16_t> positions;
  for (const Eigen::Vector3f& vertex : display.mesh.vertices) {
    for (const float value : vertex)
      positions.push_back(static_cast<std::int16_t>(std::lrint(32767 * std::clamp(value / radius, -1.0F, 1.0F))));
  }
  std::vector<std::uint8_t> distances;
  for (const float distance : display.distances) distances.push_back(std::lrint(255 * std::min(1.0F, distance / far)));
  std::vector<std::uint16_t> short_corners;
  for (const Triangle& triangle : display.mesh.triangles)
    short_corners.insert(short_corners.end(), triangle.begin(), triangle.end());
  const bool wide = display.mesh.vertices.size() > UINT16_MAX;
  return {
      {"positions", base64(positions)},     {"distances", base64(distances)},
      {"colours", base64(display.colours)}, {"wide", wide},
      {"simplified", display.simplified},   {"corners", wide ? base64(display.mesh.triangles) : base64(short_corners)}};
}

Json factsOf(const ReportShape& side, const Geometry& geometry) {
  return {{"name", side.name},
          {"sha256", geometry.sha256},
          {"points", geometry.points.size()},
          {"triangles", geometry.triangles.size()}};
}

/// By custom, z is up in the formats of printers and CAD, and y in the others.
Eigen::Index upAxisOf(const std::string& file) {
  const std::string extension = extensionOf(file);
  return extension == "stl" || extension == "3mf" || extension == "step" || extension == "stp" ? 2 : 1;
}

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
  Eigen::AlignedBox3f box;
  const Eigen::Vector3f up = model_shape.frame().axes.row(upAxisOf(entry["model"]["name"])).cast<float>();
  const Eigen::Matrix3f turn = bestTurn(displays[0], up, far / scaleOf(pose) / 2);
  for (Eigen::Vector3f& vertex : displays[1].mesh.vertices) vertex = pose * vertex;
  for (Display& display : displays) {
    for (Eigen::Vector3f& vertex : display.mesh.vertices) box.extend(vertex = turn * vertex);
  }
  float radius = 0;
  for (Display& display : displays) {
    for (Eigen::Vector3f& vertex : display.mesh.vertices) radius = std::max(radius, (vertex -= box.center()).norm());
  }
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
    entry["query"] = factsOf(item.query, query);
    if (!item.model.load) {
      const Shape shape(query);
      entry["query"]["thumbnail"] = base64(thumbnailOf({shape.vertices(), shape.triangles()}, 2));
      return nullptr;
    }
    const Geometry model = item.model.load();
    entry["model"] = factsOf(item.model, model);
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
  const std::size_t budget = std::clamp<std::size_t>(kAllTriangles / (2 * items.size() + 1), 600, 90'000);
  std::vector<Json> entries(items.size());
  std::vector<std::string> shapes(items.size());
  ProgressCounter counter(progress, items.size());
  parallelFor(items.size(), [&](std::size_t i) {
    shapes[i] = dataElement("shapes-" + std::to_string(i), prepare(items[i], budget, entries[i]));
    counter.step();
  });
  // The script follows the first shapes, so that the page shows before the rest has been read.
  std::string page = std::string(kPage) + "<style>" + std::string(kStyle) + "</style>\n" +
                     dataElement("report", {{"title", title}, {"version", PCL_COPYDETECT_VERSION}, {"items", entries}});
  if (!shapes.empty()) page += shapes[0];
  for (const std::string_view script : {kThree, kViewer, kScript})
    page += "<script>" + std::string(script) + "</script>\n";
  for (std::size_t i = 1; i < shapes.size(); ++i) page += shapes[i];
  return page + "</body></html>\n";
}

}  // namespace pcl_copydetect
