#include "read/depth_cameras.h"

#include <fmt/format.h>
#include <pcl_copydetect/error.h>

#include <nlohmann/json.hpp>

#include "read/archives.h"
#include "read/file_bytes.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

/// A BOP data set has SPLIT/SCENE/depth/ID.png with SPLIT/SCENE/scene_camera.json, and camera.json at its root. With
/// several sensors, each name ends in _SENSOR.
fs::path cameraFileOf(const fs::path& image) {
  constexpr std::string_view kDepth = "depth";
  const fs::path folder = fs::absolute(image).lexically_normal().parent_path(), scene = folder.parent_path();
  std::vector<fs::path> places{folder / "scene_camera.json", folder / "camera.json"};
  if (const std::string name = folder.filename(); name.starts_with(kDepth)) {
    const std::string ending = name.substr(kDepth.size()) + ".json";
    places.insert(places.end(), {scene / ("scene_camera" + ending), scene / ("camera" + ending),
                                 scene.parent_path().parent_path() / ("camera" + ending)});
  }
  for (const fs::path& place : places) {
    if (std::error_code ignored; fs::exists(Located(place).file, ignored)) return place;
  }
  throw Error(
      "is a depth image, but its camera's intrinsics are not known; put a BOP camera.json beside it, or give "
      "--camera or --intrinsics to identify or inspect");
}

double numberIn(const json& entry, const char* key) {
  if (!entry.contains(key) || !entry[key].is_number()) throw Error(fmt::format("gives no number for {}", key));
  return entry[key];
}

Intrinsics intrinsicsIn(const json& entry) {
  if (!entry.contains("cam_K"))
    return {numberIn(entry, "fx"), numberIn(entry, "fy"), numberIn(entry, "cx"), numberIn(entry, "cy")};
  const json& k = entry["cam_K"];
  if (!k.is_array() || k.size() != 9 || !std::all_of(k.begin(), k.end(), std::mem_fn(&json::is_number)) || k[3] != 0 ||
      k[6] != 0 || k[7] != 0 || k[8] != 1) {
    throw Error("cam_K must be the nine numbers of a camera matrix, row by row");
  }
  return {.fx = k[0], .fy = k[4], .cx = k[2], .cy = k[5], .skew = k[1]};
}

/// A file is either one camera, or one for each image by its number.
json entryFor(const json& file, const fs::path& image) {
  if (!file.is_object()) throw Error("is not a JSON object");
  if (file.contains("fx") || file.contains("cam_K")) return file;
  const std::string stem = image.stem(), id = stem.substr(std::min(stem.find_first_not_of('0'), stem.size() - 1));
  for (const std::string& key : {id, stem}) {
    if (file.contains(key)) return file[key];
  }
  throw Error(fmt::format("has neither fx nor cam_K, and no entry for the image {}", excerpt(id)));
}

}  // namespace

DepthCamera cameraOf(const fs::path& image, const DepthOptions& options) {
  if (options.intrinsics) return {*options.intrinsics, options.depth_scale.value_or(1)};
  const fs::path path = options.camera_file.empty() ? cameraFileOf(image) : options.camera_file;
  return withName("the camera file " + path.string(), [&] {
    const FileBytes bytes(Located(path).file);
    std::string storage;
    const json file = json::parse(asUtf8(bytes.view(), storage), nullptr, false);
    const json entry = entryFor(file, image);
    const auto size = [&](const char* key) { return entry.contains(key) ? numberIn(entry, key) : 0; };
    return DepthCamera{intrinsicsIn(entry), options.depth_scale ? *options.depth_scale : numberIn(entry, "depth_scale"),
                       size("width"), size("height")};
  });
}

}  // namespace pcl_copydetect
