#pragma once

#include <pcl_copydetect/paper.h>

#include <string>

// In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// The bytes of two PNG files, as in the paper's Figures 2 and 3.
struct PaperPictures {
  std::string p, low_rank;
};

/// One pixel an entry, from white for 0 to dark blue for P's largest, on a square-root scale.
PaperPictures picturesOf(const PaperMatrices& matrices);

}  // namespace pcl_copydetect
