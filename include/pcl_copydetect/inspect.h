#pragma once

#include <pcl_copydetect/geometry.h>

#include <optional>
#include <string>
#include <vector>

// Lengths and places are in the model's units and coordinates. A deviation is positive where the part has excess
// material, and negative where it lacks some.
namespace [[gnu::visibility("default")]] pcl_copydetect {

struct InspectOptions {
  /// The largest deviation that passes, to either side. It must be set.
  double tolerance = 0;
  /// Model units per scan unit.
  double scale = 1;
};

/// A connected patch that is out of tolerance to one side, by more than the scan's noise can explain.
struct Defect {
  /// The middle of the model's surface under it, and the outward direction there.
  Eigen::Vector3d centre = Eigen::Vector3d::Zero(), normal = Eigen::Vector3d::UnitZ();
  /// What it covers on the model.
  double area = 0;
  /// The largest in it.
  double deviation = 0;
};

/// One place on the scanned surface.
struct Measurement {
  Eigen::Vector3d point;
  /// The place on the model that it is measured from.
  Eigen::Vector3d foot;
  double deviation;
};

struct Inspection {
  InspectOptions options;
  /// The scan fits, and there is no defect.
  bool pass = false;
  /// The scan is of this model, at this scale. If not, no defects are listed, and the deviations are unfiltered ones
  /// at the closest pose found.
  bool fits = false;
  /// From the scan's coordinates to the model's: the given scale, a rotation and a shift.
  Eigen::Affine3d transform = Eigen::Affine3d::Identity();
  /// Of the measurements. `p95` is the magnitude that 95% stay within, and `max` the largest, with its sign.
  double mean = 0, rms = 0, p95 = 0, max = 0;
  /// Largest deviation first.
  std::vector<Defect> defects;
  /// The share of the model's surface that the scan shows. Nothing is known of the rest.
  double seen = 0;
  /// The standard deviation of a single scan point.
  double noise = 0;
  /// The least deviation that can be a defect: the tolerance, unless the scan is too noisy for it.
  double resolution = 0;
  /// The scanned part's size over the model's, if the scan fits clearly better when it is resized.
  std::optional<double> size;

  /// A cloud's points without its strays, or points spread evenly over a mesh. The noise is averaged down.
  std::vector<Measurement> measurements;
  /// One for each of the scan's `points`. It is NaN for a pixel that was not measured.
  std::vector<float> deviations;
  /// The scan's points that lie on no surface and count for nothing, in order.
  std::vector<std::size_t> strays;
};

/// Measures a scanned part against its model, which must be a mesh. The scan may be one depth frame, a fused cloud or
/// a mesh, in any pose. It is fitted rigidly: never resized and never mirrored. Throws Error for unusable input.
Inspection inspect(const Geometry& model, const Geometry& scan, const InspectOptions& options);

/// The result in one line, such as "fail: 1 defect beyond the tolerance of 0.5, the worst -1.92; 43% of the model was
/// seen".
std::string describe(const Inspection& inspection);

}  // namespace pcl_copydetect
