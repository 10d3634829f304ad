#include <algorithm>

#include "base/input_limits.h"
#include "base/scalar.h"
#include "base/welder.h"
#include "read/formats.h"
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
  const std::uint64_t count = claimedFacets(bytes);
  checkClaim(count, kFacetBytes, bytes.size() - kHeaderBytes, "triangles");
  if (bytes.size() - kHeaderBytes - count * kFacetBytes >= std::max<std::size_t>(1024, bytes.size() / 8)) {
    throw Error(fmt::format("is damaged: its header claims {} triangles, far fewer than the file holds", count));
  }
  const auto corner = [&](std::size_t facet, std::size_t index) {
    constexpr ScalarType kFloat{'F', 4};
    const char* at = bytes.data() + kHeaderBytes + facet * kFacetBytes + 12 * (index + 1);
    return Eigen::Vector3d(kFloat.load(at), kFloat.load(at + 4), kFloat.load(at + 8));
  };
  Geometry mesh;
  mesh.triangles.resize(count);
  Welder welder(count / 2);
  for (std::size_t facet = 0; facet < count; ++facet) {
    for (std::size_t i = 0; i < 3; ++i) {
      if (facet + 8 < count) welder.prefetch(corner(facet + 8, i));
      const Eigen::Vector3d point = corner(facet, i);
      // NaN equals nothing, so each one would lengthen the same chain of the hash table.
      mesh.triangles[facet][i] = welder.add(point.hasNaN() ? Eigen::Vector3d::Constant(INFINITY) : point);
    }
  }
  mesh.points = welder.release();
  return mesh;
}

bool isKeyword(std::string_view word, std::string_view keyword) {
  return std::equal(word.begin(), word.end(), keyword.begin(), keyword.end(),
                    [](char a, char b) { return (a | ' ') == b; });
}

Geometry parseAscii(std::string_view text) {
  TextCursor cursor(text);
  Geometry mesh;
  bool closed = false;
  while (cursor.seekWord()) {
    const std::string_view word = cursor.word();
    const auto corners = static_cast<std::uint32_t>(mesh.points.size());
    if (isKeyword(word, "vertex")) {
      mesh.points.push_back(cursor.point());
    } else if (isKeyword(word, "endfacet")) {
      if (corners != 3 * (mesh.triangles.size() + 1)) cursor.fail("a facet does not have three vertices");
      mesh.triangles.push_back({corners - 3, corners - 2, corners - 1});
    } else if (isKeyword(word, "solid") || isKeyword(word.substr(0, 8), "endsolid")) {
      closed = word.size() >= 8;
      // The name may be any words, but some programs write the whole solid on one line.
      while (!cursor.atLineEnd() && cursor.rest().substr(0, 12) != "facet normal") cursor.word();
    }
  }
  if (!closed || mesh.points.size() != 3 * mesh.triangles.size()) throw Error("is truncated: endsolid is missing");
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
