#pragma once

#include <pcl/types.h>
#include <pcl_copydetect/catalogue.h>

#include <optional>

namespace [[gnu::visibility("default")]] pcl_copydetect {

enum class ScanMethod {
  kDefault,   ///< rendered views and the forest, checked by rendering each candidate over the scan
  kRtf,       ///< the regression tree field alone
  kRtfUnary,  ///< its forest alone
};

struct IdentifyOptions {
  std::size_t top = 10;
  /// Model units per scan unit, if that is known.
  std::optional<double> scale;
  ScanMethod method = ScanMethod::kDefault;
};

/// A place where a scan and a model differ by more than the sensor's noise.
struct ScanDifference {
  enum Kind {
    kExtra,    ///< the scan has surface that the model lacks
    kMissing,  ///< the sensor saw free space where the model has surface
  };
  Kind kind = kExtra;
  /// In the model's coordinates and units. The area is that across the line of sight.
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  double area = 0;
};

struct ScanPose {
  /// From the scan's coordinates to the model's: a rotation, a shift and a scale.
  Eigen::Affine3d transform = Eigen::Affine3d::Identity();
  /// From 0 to 1: how well the scan and the model's rendering explain each other.
  double fit = 0;
  /// The share of the scan that lies on the model, and the share of the model's near side that is not in the scan.
  double explained = 0, missing = 0;
  /// The median distance from the scan to the model, as a share of the object's radius.
  double residual = 0;
  /// From the model to the scan's coordinates, once the model is shrunk or enlarged about its origin to the scan's
  /// units.
  Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();
  /// Of the best model: the other poses that fit as well, since the part or this view of it is symmetric.
  std::vector<Eigen::Isometry3d> alternatives{};
  /// How often a look-alike agrees this well. It is 1 for a model that differs or was not examined.
  double chance = 1;
  /// Largest first, if the model was examined and differs.
  std::vector<ScanDifference> differences{};
};

struct Candidate {
  std::string model, model_sha256;
  /// From 0 to 1, falling with the rank.
  double score = 0;
  /// The scan is of this very model, and not only of one like it.
  bool verified = false;
  /// Always there for the first, and for others that were fitted.
  std::optional<ScanPose> pose{};
  /// Of the best model: the others that this view cannot tell from it. Unless they are the same shape all over, none of
  /// them is verified.
  std::vector<std::string> indistinguishable{};
  Tags tags{};
};

struct SceneObject {
  Geometry points;
  std::vector<Candidate> candidates;
  /// Where its points are in the frame that was given, in rising order. No point belongs to two objects.
  pcl::Indices indices{};
  /// From a Tracker: the same in every frame, for as long as it follows the object.
  std::optional<std::size_t> id{};
};

/// Names the catalogue model that a depth scan shows. It holds the trained catalogue in memory, and follows changes to
/// it. Any thread may call it. Failures throw Error.
class Identifier {
 public:
  /// Trains whatever is not yet trained, and saves that in the catalogue unless its file is read-only.
  /// `progress` is used during this call only.
  explicit Identifier(const Catalogue& catalogue, const Progress& progress = {});

  /// The best models for a scan of one object, best first. Its `viewpoint` is the sensor's place.
  std::vector<Candidate> identify(const Geometry& scan, const IdentifyOptions& options = {}) const;

  /// Finds the objects in a whole frame, largest first. With a scale, they may touch and hide each other; without one,
  /// they must stand apart on a plane.
  std::vector<SceneObject> identifyScene(const Geometry& frame, const IdentifyOptions& options = {}) const;

 private:
  friend class Tracker;
  struct State;
  std::shared_ptr<State> state_;
};

/// Follows the objects of a stream of frames, and searches again only for what is new or lost. One thread at a time
/// may call it. Failures throw Error.
class Tracker {
 public:
  explicit Tracker(Identifier identifier, const IdentifyOptions& options = {});
  Tracker(Tracker&&) noexcept;
  Tracker& operator=(Tracker&&) noexcept;
  ~Tracker();

  /// The objects in the next frame, as from identifyScene but each with an `id`, and in the order of those.
  std::vector<SceneObject> track(const Geometry& frame);

  /// How many frames had to be searched so far.
  std::size_t searches() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// What a candidate list says, in one sentence.
std::string describe(const std::vector<Candidate>& candidates);

}  // namespace pcl_copydetect
