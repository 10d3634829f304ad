#pragma once

#include "scan/clutter.h"

namespace pcl_copydetect {

/// A named object, from one frame to the next.
struct Track {
  std::size_t id;
  /// As of the last frame.
  std::vector<Candidate> candidates;
  /// From the model's frame to the frames' coordinates: now, and in the frame before.
  Eigen::Affine3d placement, previous;
  std::size_t model;
  /// As of the last search: whether it was verified, and how many pixels it had.
  bool verified;
  std::size_t pixels;
};

struct Followed {
  /// Empty if it is lost.
  std::optional<Sighted> sighted;
  /// A search might now judge it otherwise than the last one did.
  bool in_doubt = false;
};

/// Moves each track onto the frame, and judges it again there.
std::vector<Followed> follow(const KnownModels& models, const SensedFrame& frame, std::vector<Track>& tracks);

}  // namespace pcl_copydetect
