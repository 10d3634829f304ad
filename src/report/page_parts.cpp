#include "report/page_parts.h"

#include <openssl/evp.h>

#include <boost/algorithm/string/replace.hpp>

#include "read/file_bytes.h"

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
const std::string_view kCommon =
#include "common.js.inc"
    ;

template <typename Number>
std::string packed(const std::vector<Number>& numbers) {
  return base64({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)});
}

}  // namespace

std::string base64(std::string_view bytes) {
  std::string text(4 * chunkCount(bytes.size(), 3) + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
  return text;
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
  for (const float distance : display.distances)
    distances.push_back(std::lrint(255 * std::clamp(distance / far, 0.0F, 1.0F)));
  std::vector<std::uint16_t> short_corners;
  for (const Triangle& triangle : display.mesh.triangles)
    short_corners.insert(short_corners.end(), triangle.begin(), triangle.end());
  const bool wide = display.mesh.vertices.size() > UINT16_MAX;
  return {
      {"positions", packed(positions)},     {"distances", packed(distances)},
      {"colours", packed(display.colours)}, {"wide", wide},
      {"simplified", display.simplified},   {"corners", wide ? packed(display.mesh.triangles) : packed(short_corners)}};
}

Json factsOf(const std::string& name, const Geometry& geometry) {
  return {{"name", name},
          {"sha256", geometry.sha256},
          {"points", geometry.points.size()},
          {"triangles", geometry.triangles.size()}};
}

/// By custom, z is up in the formats of printers and CAD, and y in the others.
Eigen::Vector3f upOf(const Shape& shape, const std::string& file) {
  const std::string extension = extensionOf(file);
  const bool z_is_up = extension == "stl" || extension == "3mf" || extension == "step" || extension == "stp";
  return shape.frame().axes.row(z_is_up ? 2 : 1).cast<float>();
}

Stage staged(std::array<Display, 2>& displays, const Pose& pose, const Eigen::Vector3f& up, float near) {
  const Eigen::Matrix3f turn = bestTurn(displays[0], up, near);
  for (Eigen::Vector3f& vertex : displays[1].mesh.vertices) vertex = pose * vertex;
  Eigen::AlignedBox3f box;
  for (Display& display : displays) {
    for (Eigen::Vector3f& vertex : display.mesh.vertices) box.extend(vertex = turn * vertex);
  }
  Stage stage{Eigen::Translation3f(-box.center()) * Pose(turn)};
  for (Display& display : displays) {
    for (Eigen::Vector3f& vertex : display.mesh.vertices)
      stage.radius = std::max(stage.radius, (vertex -= box.center()).norm());
  }
  return stage;
}

std::string pageOf(const Json& report, const std::vector<std::string>& shapes, std::string_view script) {
  // The scripts follow the first shapes, so that the page shows before the rest has been read.
  std::string page =
      std::string(kPage) + "<style>" + std::string(kStyle) + "</style>\n" + dataElement("report", report);
  if (!shapes.empty()) page += shapes[0];
  for (const std::string_view text : {kThree, kViewer, kCommon, script})
    page += "<script>" + std::string(text) + "</script>\n";
  for (std::size_t i = 1; i < shapes.size(); ++i) page += shapes[i];
  return page + "</body></html>\n";
}

}  // namespace pcl_copydetect
