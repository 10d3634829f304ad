#include <pcl_copydetect/io.h>

#include <map>

#include "base/input_limits.h"
#include "base/parallel.h"
#include "read/file_bytes.h"
#include "read/formats.h"
#include "read/isolation.h"
#include "read/module.h"

namespace pcl_copydetect {
namespace {

/// How one extension is read: by a parser, by a module, or not at all, with a hint.
struct Format {
  Geometry (*parser)(std::string_view) = nullptr;
  const char* module = nullptr;
  const char* hint = nullptr;
};

const std::map<std::string, Format>& formats() {
  static const std::map<std::string, Format> table = [] {
    std::map<std::string, Format> all = {
        {"stl", {parseStl}}, {"ply", {parsePly}}, {"obj", {parseObj}}, {"off", {parseOff}}, {"pcd", {parsePcd}}};
    const auto add = [&](std::initializer_list<const char*> extensions, const Format& format) {
      for (const char* extension : extensions) all[extension] = format;
    };
    add({"xyz", "csv", "tsv", "txt", "asc", "pts"}, {parseTextCloud});
    add({"3mf"}, {nullptr, "3mf"});
    add({"gltf", "glb", "dae", "fbx"}, {nullptr, "scene"});
    add({"step", "stp"}, {nullptr, "step"});
    add({"las", "laz", "e57"}, {nullptr, nullptr, "convert it to PLY with CloudCompare or `pdal translate`"});
    add({"blend", "usd", "usdz", "usdc", "3ds", "max", "skp", "wrl", "x3d", "amf"},
        {nullptr, nullptr, "export it as OBJ or glTF from Blender or the program that made it"});
    add({"iges", "igs", "sldprt", "ipt", "f3d", "fcstd", "dwg", "dxf", "3dm", "scad"},
        {nullptr, nullptr, "export it as STEP or STL from the CAD program"});
    add({"bag"}, {nullptr, nullptr, "play it to the ROS node, or extract frames with pcl_ros's bag_to_pcd"});
    add({"zip", "gz", "7z", "rar", "xz"}, {nullptr, nullptr, "unpack it first"});
    add({"xlsx", "xls", "ods"}, {nullptr, nullptr, "save the sheet as CSV"});
    return all;
  }();
  return table;
}

const Format& formatOf(const std::filesystem::path& file) {
  const auto found = formats().find(extensionOf(file));
  if (found == formats().end()) {
    throw Error(
        "its extension names no known format; use STL, PLY, OBJ, OFF, PCD, XYZ, CSV, 3MF, glTF, DAE, FBX or STEP");
  }
  if (found->second.hint != nullptr) {
    throw Error(fmt::format(".{} files are not read; {}", found->first, found->second.hint));
  }
  return found->second;
}

Geometry readWithModule(const char* name, const std::filesystem::path& file, std::string_view bytes) {
  auto* const reader = loadFromModule<decltype(pclCopydetectReadModule)>(
      name, "pclCopydetectReadModule", "this build lacks the reader for it; export the model as STL");
  const auto read = [&] {
    Geometry geometry;
    reader(file, bytes, geometry);
    return geometry;
  };
  return std::string_view(name) == "3mf" ? read() : readInChildProcess(read, bytes.size());
}

Geometry read(const std::filesystem::path& file) {
  if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) formatOf(file);  // before any bytes
  const FileBytes content(file);
  const std::string_view bytes = content.view();
  if (bytes.substr(0, 24) == "version https://git-lfs.") throw Error("is a Git LFS pointer; run `git lfs pull`");
  const Format& format = formatOf(file);
  Geometry geometry;
  std::string sha256;
  parallelFor(2, [&](std::size_t task) {
    if (task == 1) {
      sha256 = sha256Hex(bytes);
      return;
    }
    geometry = format.parser != nullptr ? format.parser(bytes) : readWithModule(format.module, file, bytes);
    checkLimit(std::max(geometry.points.size(), geometry.triangles.size()), kMaxElements, "points or triangles");
    geometry = cleaned(std::move(geometry));
  });
  geometry.sha256 = sha256;
  return geometry;
}

}  // namespace

Geometry readGeometry(const std::filesystem::path& file) {
  try {
    return read(file);
  } catch (const std::bad_alloc&) {
    throw Error(file.string() + ": there is not enough memory to read it");
  } catch (const std::exception& error) {
    throw Error(file.string() + ": " + error.what());
  }
}

bool isGeometryFile(const std::filesystem::path& file) {
  const auto found = formats().find(extensionOf(file));
  return found != formats().end() && found->second.hint == nullptr;
}

}  // namespace pcl_copydetect
