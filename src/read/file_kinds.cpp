#include "read/file_kinds.h"

#include <pcl_copydetect/io.h>

#include <map>

#include "base/scalar.h"
#include "read/depth_png.h"
#include "read/file_bytes.h"
#include "read/formats.h"
#include "read/module.h"
#include "read/table.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

Geometry parse3mf(std::string_view bytes) {
  Geometry geometry;
  loadFromModule<decltype(pclCopydetectParse3mf)>(
      "3mf", "pclCopydetectParse3mf", "this build lacks the reader for it; export the model as STL")(bytes, geometry);
  return geometry;
}

struct Known {
  Format format;
  FileKind kind;
};

const Known* knownAs(const std::string& extension) {
  static const std::map<std::string, Known> table = [] {
    std::map<std::string, Known> all;
    const auto add = [&](std::string_view extensions, const Format& format, FileKind kind = FileKind::kGeometry) {
      for (TextCursor cursor(extensions); cursor.seekWord();) all[std::string(cursor.word())] = {format, kind};
    };
    const auto unread = [](const char* hint) { return Format{nullptr, nullptr, hint}; };
    add("stl", {parseStl});
    add("ply", {parsePly});
    add("obj", {parseObj});
    add("off", {parseOff});
    add("pcd", {parsePcd});
    add("3mf", {parse3mf});
    add("xyz asc pts", {parseTextCloud});
    add("csv tsv txt", {parseTextCloud}, FileKind::kText);
    add("gltf glb dae fbx", {nullptr, "scene"});
    add("step stp", {nullptr, "step"});
    add("png", {.is_depth_image = true}, FileKind::kOther);
    add("las laz e57 ptx xyzn xyzrgb splat vtk vtp vtu drc", unread("convert it to PLY with CloudCompare or MeshLab"));
    add("blend usd usdz usdc usda 3ds max ma mb c4d ztl zpr lwo skp wrl vrml x3d amf abc vrm u3d ifc vox model",
        unread("export it as OBJ or glTF from Blender or the program that made it"));
    add("iges igs sldprt sldasm ipt iam f3d f3z fcstd dwg dxf 3dm scad x_t x_b sat brep jt catpart catproduct prt "
        "3dxml",
        unread("export it as STEP or STL from the CAD program"));
    add("gcode bgcode ctb chitubox lys sl1 sl1s", unread("export the model from the slicer as STL or 3MF"));
    add("bag", unread("play it to the ROS node, or extract frames with pcl_ros's bag_to_pcd"));
    add("zip 7z rar tar tgz tbz2 txz gz bz2 xz zst stpz", unread("name a member, as in upload.zip/part.stl"),
        FileKind::kArchive);
    add("xlsx xls ods", unread("save the sheet as CSV"), FileKind::kOther);
    return all;
  }();
  const auto found = table.find(extension);
  return found == table.end() ? nullptr : &found->second;
}

bool startsWithAny(std::string_view bytes, std::initializer_list<std::string_view> marks) {
  return std::any_of(marks.begin(), marks.end(), [&](auto mark) { return bytes.substr(0, mark.size()) == mark; });
}

/// For a model under a name that hides it.
bool startsLikeGeometry(std::string_view start, std::uintmax_t size) {
  if (start.size() > 84 && 84 + 50 * ScalarType{'U', 4}.load(&start[80]) == static_cast<double>(size)) return true;
  std::string storage;
  std::string_view text = asUtf8(start, storage);
  if (startsWithAny(text, {"ply\n", "ply\r", "OFF\n", "OFF\r", "glTF", "ISO-10303-21", "Kaydara FBX", "; FBX", "# .PCD",
                           "LASF", "ASTM-E57", "BLENDER", "#VRML", "PXR-USDC", "#usda"})) {
    return true;
  }
  constexpr int kFewestVertices = 8;
  int vertices = 0;
  while (!text.empty() && vertices < kFewestVertices) {
    TextCursor line(takeLine(text));
    const std::string_view keyword = line.word();
    double number = 0;
    vertices += (keyword == "v" || keyword == "vertex") && parseNumber(line.word(), number) ? 1 : 0;
  }
  return vertices == kFewestVertices;
}

}  // namespace

bool hasKnownExtension(const fs::path& file) {
  return knownAs(extensionOf(file)) != nullptr;
}

std::string extensionToReadBy(const fs::path& file, const std::string& otherwise) {
  return extensionOf(otherwise.empty() || hasKnownExtension(file) ? file : fs::path("file." + otherwise));
}

const Format& formatOf(const fs::path& file, const std::string& otherwise) {
  const std::string extension = extensionToReadBy(file, otherwise);
  const Known* known = knownAs(extension);
  if (known == nullptr) {
    throw Error(
        "its extension names no known format; rename it, or give --format: stl, ply, obj, off, pcd, xyz, csv, 3mf, "
        "gltf, glb, dae, fbx or step");
  }
  if (known->format.hint != nullptr) {
    throw Error(fmt::format(
        fmt::runtime(known->kind == FileKind::kArchive ? "a .{} file is an archive; {}" : ".{} files are not read; {}"),
        extension, known->format.hint));
  }
  return known->format;
}

FileKind kindOf(const fs::path& file) {
  const Known* known = knownAs(extensionOf(file));
  if (known != nullptr && known->format.is_depth_image) known = nullptr;  // it may still hide a model
  if (known != nullptr && known->kind != FileKind::kText) return known->kind;
  try {
    const FileBytes bytes(file, FileBytes::kStart);
    const std::string_view start = bytes.view();
    if (startsWithAny(start, {"PK\3\4", "7z\xBC\xAF", "Rar!\x1A", "\x1F\x8B\x08", "\3757zXZ"}) ||
        (start.size() > 262 && start.substr(257, 5) == "ustar")) {
      return FileKind::kArchive;
    }
    if (startsLikeGeometry(start, fs::file_size(file)) || (known != nullptr && looksLikeTextCloud(start)))
      return FileKind::kGeometry;
  } catch (const Error&) {
    // A table that cannot be opened may hold anything.
    std::error_code ignored;
    if (known != nullptr && fs::file_size(file, ignored) > 0) return FileKind::kGeometry;
  }
  return known != nullptr ? FileKind::kText : FileKind::kOther;
}

bool isDepthImage(const fs::path& file) {
  const Known* known = knownAs(extensionOf(file));
  try {
    return known != nullptr && known->format.is_depth_image &&
           startsLikeDepthPng(FileBytes(file, FileBytes::kStart).view());
  } catch (const Error&) {
    return true;  // so that it is reported
  }
}

bool isGeometryFile(const fs::path& file) {
  const Known* known = knownAs(extensionOf(file));
  return known != nullptr && known->format.hint == nullptr && !known->format.is_depth_image;
}

}  // namespace pcl_copydetect
