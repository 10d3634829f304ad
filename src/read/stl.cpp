#include <algorithm>

#include "base/input_limits.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/welder.h"
#include "read/formats.h"
#include "read/table.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

constexpr std::size_t kHeaderBytes = 84;
constexpr std::size_t kFacetBytes = 50;

std::uint64_t claimedFacets(std::string_view bytes) {
  return static_cast<std::uint64_t>(ScalarType{'U', 4}.load(bytes.data() + kHeaderBytes - 4));
}

Geometry parseBinary(std::string_view bytes) {
  if (bytes.size() < kHeaderBytes) throw Error("is truncated: too short for an STL header");
  // Programs that write as they go may never come back to fill in the count.
  const bool uncounted = claimedFacets(bytes) == 0 && (bytes.size() - kHeaderBytes) % kFacetBytes == 0;
  const std::uint64_t count = uncounted ? (bytes.size() - kHeaderBytes) / kFacetBytes : claimedFacets(bytes);
  checkClaim(count, kFacetBytes, bytes.size() - kHeaderBytes, "triangles");
  if (bytes.size() - kHeaderBytes - count * kFacetBytes >= std::max<std::size_t>(1024, bytes.size() / 8)) {
    throw Error(fmt::format("is damaged: its header claims {} triangles, far fewer than the file holds", count));
  }
  Geometry mesh;
  if (count == 0) return mesh;
  const auto corner = [&](std::size_t i) {
    Eigen::Vector3f point;
    std::memcpy(point.data(), bytes.data() + kHeaderBytes + i / 3 * kFacetBytes + 12 * (i % 3 + 1), sizeof point);
    return point;
  };
  mesh.triangles.resize(count);
  Welder<Eigen::Vector3f> welder(count / 2 + count / 64);
  welder.add(3 * count, corner, mesh.triangles[0].data());
  const std::vector<Eigen::Vector3f> points = welder.release();
  mesh.points.reserve(points.size());
  for (const Eigen::Vector3f& point : points) mesh.points.emplace_back(point.cast<double>());
  return mesh;
}

bool isKeyword(std::string_view word, std::string_view keyword) {
  return std::equal(word.begin(), word.end(), keyword.begin(), keyword.end(),
                    [](char a, char b) { return (a | ' ') == b; });
}

struct Facets {
  Geometry mesh;
  std::vector<NamedObject> solids;
  bool closed = false;  ///< by endsolid
};

Facets parseFacets(TextCursor cursor) {
  std::vector<Eigen::Vector3d> corners;
  std::size_t facets = 0;
  Facets parsed;
  while (cursor.seekWord()) {
    const std::string_view word = cursor.word();
    if (isKeyword(word, "vertex")) {
      corners.push_back(cursor.point());
    } else if (isKeyword(word, "endfacet")) {
      if (corners.size() != 3 * ++facets) cursor.fail("a facet does not have three vertices");
      parsed.closed = false;
    } else if (isKeyword(word, "solid") || isKeyword(word.substr(0, 8), "endsolid") ||
               (isKeyword(word, "end") && isKeyword(TextCursor(cursor).word(), "solid"))) {
      parsed.closed = word.size() != 5;
      // The name may be any words, but some programs write the whole solid on one line.
      std::string name;
      while (!cursor.atLineEnd() && cursor.rest().substr(0, 12) != "facet normal")
        name.append(name.empty() ? "" : " ").append(cursor.word());
      if (!parsed.closed) parsed.solids.push_back({name, facets});
    }
  }
  if (corners.size() != 3 * facets) parsed.closed = false;
  if (facets == 0) return parsed;
  parsed.mesh.triangles.resize(facets);
  Welder<Eigen::Vector3d> welder(facets);
  welder.add(3 * facets, [&](std::size_t i) { return corners[i]; }, parsed.mesh.triangles[0].data());
  parsed.mesh.points = welder.release();
  return parsed;
}

Geometry parseAscii(std::string_view text) {
  const std::vector<std::string_view> pieces = piecesOf(text, [](std::string_view line) {
    TextCursor cursor(line);
    return isKeyword(cursor.word(), "endfacet") && cursor.atLineEnd();
  });
  std::vector<Facets> parsed(pieces.size());
  parallelFor(pieces.size(), [&](std::size_t i) { parsed[i] = parseFacets(TextCursor(text, pieces[i])); });
  if (!parsed.back().closed) throw Error("is truncated: endsolid is missing");
  Geometry mesh;
  std::vector<NamedObject> solids;
  for (const Facets& facets : parsed) {
    for (const auto& [name, first] : facets.solids) solids.push_back({name, mesh.triangles.size() + first});
    append(mesh, facets.mesh);
  }
  if (solids.size() > 1) mesh.objects = std::move(solids);  // a lone solid is mostly named after its exporter
  return mesh;
}

}  // namespace

Geometry parseStl(std::string_view bytes) {
  // Many binary files begin with "solid" too, so the size and the bytes decide.
  if (bytes.size() >= kHeaderBytes && bytes.size() == kHeaderBytes + claimedFacets(bytes) * kFacetBytes) {
    return parseBinary(bytes);
  }
  std::string storage;
  const std::string_view text = asUtf8(bytes, storage);
  if (text.substr(0, 512).find('\0') != std::string_view::npos) return parseBinary(bytes);
  TextCursor cursor(text);
  cursor.seekWord();
  if (!isKeyword(cursor.word().substr(0, 5), "solid")) throw Error("is not an STL file: it begins " + excerpt(text));
  return parseAscii(text);
}

}  // namespace pcl_copydetect
