#include <pcl_copydetect/error.h>

#include <array>
#include <memory>

#include "read/archives.h"
#include "read/extras.h"
#include "read/file_kinds.h"
#include "read/formats.h"
#include "read/programs/step_meshes.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

fs::path savedAs(const std::string& name, std::string_view bytes) {
  static const TemporaryFolder temporary;
  replaceFile(temporary.folder / name, bytes);
  return temporary.folder / name;
}

/// Nothing but plain files and folders may come out, and only inside the folder that is meant for them.
Geometry walkArchive(std::string_view bytes) {
  UnpackedArchive archive;
  const fs::path outer = archive.folder;
  fs::create_directories(archive.folder /= "inner");
  const auto restore = std::shared_ptr<void>(&archive, [&](void*) { archive.folder = outer; });
  pclCopydetectUnpack(savedAs("upload.zip", bytes), archive);
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(outer)) {
    if (*entry.path().lexically_relative(outer).begin() != "inner" || entry.is_symlink() || entry.is_other())
      std::abort();
    if (entry.is_regular_file()) kindOf(entry.path());
  }
  return {};
}

template <char... kExtension>
Geometry lookInto(std::string_view bytes) {
  extrasOf(savedAs(std::string{'a', '.', kExtension...}, bytes));
  return {};
}

}  // namespace
}  // namespace pcl_copydetect

/// The first byte picks the parser, and the second may put the start of a valid file in front of the rest.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pcl_copydetect;
  using namespace std::string_literals;
  const std::string ply =
      " 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\nelement face 1\n"
      "property list uchar int vertex_indices\n";
  const std::string pcd =
      "VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 2\nHEIGHT 1\nPOINTS 2\n";
  const auto parse_3mf = [](std::string_view bytes) {
    Geometry geometry;
    pclCopydetectParse3mf(bytes, geometry);
    return geometry;
  };
  const auto parse_step_meshes = [](std::string_view bytes) {
    std::vector<Geometry> meshes;
    withMeshesAsMarkers(bytes, meshes);
    return meshes.empty() ? Geometry() : meshes[0];
  };
  const std::array<std::pair<Geometry (*)(std::string_view), std::string>, 18> starts{{
      {parseStl, "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"},
      {parseObj, "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 "},
      {parseOff, "OFF\n4 1 0\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n"},
      {parsePly, "ply\nformat ascii" + ply + "end_header\n"},
      {parsePly, "ply\nformat binary_little_endian" + ply + "end_header\n"},
      {parsePly, "ply\nformat binary_big_endian" + ply},
      {parsePcd, pcd},
      {parsePcd, pcd + "DATA binary\n"},
      {parsePcd, pcd + "DATA binary_compressed\n"},
      {parseTextCloud, "x;y;z\n"},
      {parse_step_meshes,
       "#1=TESSELLATED_SHAPE_REPRESENTATION('',(#2),$);#3=COORDINATES_LIST('',1,((0.,0.,0.)));"
       "#2=COMPLEX_TRIANGULATED_FACE('',#3,"},
      {parse_3mf, "PK\3\4"},
      // A member that is stored as it is, up to the length of its name.
      {walkArchive, "PK\3\4\x0a\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"s},
      {walkArchive, "\x1f\x8b\x08\0\0\0\0\0\0\3"s},
      {lookInto<'o', 'b', 'j'>, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"},
      {lookInto<'p', 'l', 'y'>, "ply\nformat ascii" + ply},
      {lookInto<'o', 'f', 'f'>, "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2"},
      {lookInto<'p', 'c', 'd'>, pcd},
  }};
  if (size < 2) return 0;
  const auto& [parse, start] = starts[data[0] % starts.size()];
  // In a block of its own, so that reading past its end is noticed.
  std::vector<char> bytes(start.begin(), data[1] % 2 == 0 ? start.end() : start.begin());
  bytes.insert(bytes.end(), data + 2, data + size);
  bytes.shrink_to_fit();
  try {
    if (!bytes.empty()) cleaned(parse({bytes.data(), bytes.size()}));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
