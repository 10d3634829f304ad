#include "read/depth_png.h"

#include <boost/crc.hpp>
#include <cstdlib>
#include <memory>

#include "base/input_limits.h"
#include "base/scalar.h"

namespace pcl_copydetect {
namespace {

constexpr std::uint64_t kMaxDepthPixels = 50'000'000, kMaxDepthBytes = 8 * kMaxDepthPixels;

}  // namespace
}  // namespace pcl_copydetect

// stb unpacks for as long as there is data, whatever size the header gives.
#define STBI_MALLOC(size) std::malloc(size)
#define STBI_REALLOC(block, size) ((size) > pcl_copydetect::kMaxDepthBytes ? nullptr : std::realloc(block, size))
#define STBI_FREE(block) std::free(block)
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
// GCC cannot see that stb reads a transparent colour only for one or three channels.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif
#include <stb_image.h>
#pragma GCC diagnostic pop

namespace pcl_copydetect {
namespace {

constexpr std::string_view kSignature = "\x89PNG\r\n\x1A\n";
// Places in the header, which is the first chunk.
constexpr std::size_t kWidthAt = 16, kHeightAt = 20, kBitsAt = 24, kColourAt = 25;
constexpr char kGrey = 0, kGreyWithAlpha = 4;

std::uint64_t wordAt(std::string_view bytes, std::size_t place) {
  return static_cast<std::uint64_t>(ScalarType{'U', 4, true}.load(&bytes[place]));
}

bool startsLikePng(std::string_view start) {
  return start.size() > kColourAt && start.starts_with(kSignature) && start.substr(12, 4) == "IHDR";
}

/// stb checks no sums, and a damaged image would give wrong depths.
void checkChunks(std::string_view bytes) {
  constexpr std::size_t kFraming = 12;  // length, name and checksum
  for (std::string_view rest = bytes.substr(kSignature.size());;) {
    if (rest.size() < kFraming || wordAt(rest, 0) > rest.size() - kFraming) throw Error("is truncated");
    const std::size_t length = wordAt(rest, 0);
    boost::crc_32_type sum;
    sum.process_bytes(&rest[4], 4 + length);
    if (sum.checksum() != wordAt(rest, 8 + length)) throw Error("is damaged: a checksum is wrong");
    if (rest.substr(4, 4) == "IEND") return;
    rest.remove_prefix(kFraming + length);
  }
}

void checkImage(std::string_view bytes) {
  if (!kSignature.starts_with(bytes.substr(0, kSignature.size()))) throw Error("is not a PNG file");
  if (!startsLikePng(bytes)) throw Error("is truncated: it has no header");
  if (!startsLikeDepthPng(bytes)) {
    const char colour = bytes[kColourAt];
    throw Error(fmt::format("is a picture in {}-bit {}, and no depth image, which has one 16-bit channel",
                            static_cast<int>(bytes[kBitsAt]),
                            colour == kGrey            ? "grey"
                            : colour == kGreyWithAlpha ? "grey with alpha"
                                                       : "colour"));
  }
  const std::uint64_t pixels = wordAt(bytes, kWidthAt) * wordAt(bytes, kHeightAt);
  checkLimit(pixels, kMaxDepthPixels, "pixels");
  checkLimit(bytes.size(), kMaxDepthBytes, "bytes for a depth image");
  checkChunks(bytes);
  constexpr std::uint64_t kDensestDeflate = 1032;
  checkClaim(pixels, 2, kDensestDeflate * bytes.size(), "pixels");
}

void checkCamera(const DepthCamera& camera, int width, int height) {
  const auto& [fx, fy, cx, cy, skew] = camera.intrinsics;
  if (fx <= 0 || fy <= 0 || !std::isfinite(fx + fy + cx + cy + skew))
    throw Error("the camera's focal lengths must be positive, and its intrinsics finite");
  if (camera.depth_scale <= 0 || !std::isfinite(camera.depth_scale)) throw Error("the depth scale must be positive");
  if ((camera.width > 0 && camera.width != width) || (camera.height > 0 && camera.height != height)) {
    throw Error(fmt::format("is {} by {} pixels, but its camera file is for {:g} by {:g}", width, height, camera.width,
                            camera.height));
  }
}

}  // namespace

bool startsLikeDepthPng(std::string_view start) {
  return startsLikePng(start) && start[kBitsAt] == 16 && start[kColourAt] == kGrey;
}

Geometry parseDepthPng(std::string_view bytes, const std::function<DepthCamera()>& find_camera) {
  checkImage(bytes);
  int width = 0, height = 0, channels = 0;
  const std::unique_ptr<std::uint16_t[], void (*)(void*)> pixels(
      stbi_load_16_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()), &width,
                               &height, &channels, 1),
      stbi_image_free);
  if (!pixels) throw Error("is damaged: its data does not give the pixels that its header claims");
  const DepthCamera camera = find_camera();
  checkCamera(camera, width, height);
  const auto& [fx, fy, cx, cy, skew] = camera.intrinsics;
  Geometry frame;
  frame.viewpoint = Eigen::Vector3d::Zero();
  for (int row = 0; row < height; ++row) {
    const double y = (row - cy) / fy;
    for (int column = 0; column < width; ++column) {
      const double metres = pixels[row * width + column] * camera.depth_scale / 1000;
      if (metres > 0) frame.points.emplace_back(metres * (column - cx - skew * y) / fx, metres * y, metres);
    }
  }
  if (frame.points.empty()) throw Error("holds no measurement: every pixel is 0");
  return frame;
}

}  // namespace pcl_copydetect
