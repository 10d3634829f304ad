#pragma once

#include "align/range_image.h"

namespace pcl_copydetect {

/// Which object accounts for each pixel of a range image.
class Ownership {
 public:
  using Pixels = std::vector<std::uint32_t>;
  static constexpr int kNobody = -1;

  explicit Ownership(const RangeImage& image) : image_(&image), owners_(image.pixels.size(), kNobody) {}

  int operator[](std::size_t pixel) const { return owners_[pixel]; }
  bool isTakenFrom(int object, std::size_t pixel) const {
    return owners_[pixel] != kNobody && owners_[pixel] != object;
  }

  /// Only pixels that nobody has change hands. Returns those.
  Pixels give(int object, const Pixels& pixels);
  /// The same for the pixels that are joined to the object's `pixels`.
  void giveFringe(int object, const Pixels& pixels);

  /// The indices of the image's points, in rising order, for each of so many objects.
  std::vector<std::vector<std::uint32_t>> pointsByObject(std::size_t objects) const;
  /// The connected surfaces that nobody has and that are not `backdrop`, largest first.
  std::vector<Pixels> leftovers(std::vector<bool> backdrop, std::size_t fewest_pixels) const;

 private:
  const RangeImage* image_;
  std::vector<std::int16_t> owners_;
};

/// The measured pixels that lie on a mesh, as far as a rough pose can tell.
Ownership::Pixels pixelsOn(const RangeImage& image, const Mesh& mesh, const Pose& pose);

}  // namespace pcl_copydetect
