#pragma once

#include <pcl_copydetect/files.h>
#include <pcl_copydetect/geometry.h>
#include <pcl_copydetect/progress.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What people do to a model before passing it on. These functions are in the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

struct Attacked {
  Geometry geometry;
  /// For `scan`: from the frame's coordinates to those of what was scanned, as `identify` should find it.
  std::optional<Eigen::Affine3d> transform;
};

/// One attack, written as a name and perhaps a strength:
///
///     crop-P       slices off P% of the area       noise-P      moves vertices by up to P% of the mean radius
///     quantise-B   rounds coordinates to B bits    smooth-N     N rounds of Laplacian smoothing
///     simplify-P   removes P% of the triangles     reorder      shuffles vertices and triangles
///     similarity   turns, scales and shifts        mirror       reflects
///     split-N      N capped pieces, side by side   graft-P      sets P% of it on a generated model
///     supports     adds rods and a raft below      base         stands it on a round base (z is up)
///     assembly-N   puts it among N generated models
///     subdivide-loop, subdivide-midpoint, subdivide-sqrt3      scan   one frame of a Kinect-class depth camera
class Attack {
 public:
  /// Throws std::invalid_argument, saying what is wrong with the name.
  explicit Attack(std::string_view name);

  const std::string& name() const { return name_; }

  /// The same seed gives the same result. Throws Error if the attack needs triangles and there are none.
  Geometry apply(const Geometry& geometry, std::uint64_t seed) const;
  /// The same, with the true pose.
  Attacked applyWithTruth(const Geometry& geometry, std::uint64_t seed) const;

  /// Whether what is left of the model stays where it was.
  bool keepsPlace() const;

 private:
  std::string name_;
  std::size_t kind_ = 0;
  double strength_ = 0;
};

/// One attack after the other. The result has a true pose if one of them is a scan, and no other moves the model.
Attacked attackInTurn(Geometry model, const std::vector<Attack>& attacks, std::uint64_t seed);

/// The 21 attacks of the paper's HM25 set. The similarity transform comes three times.
std::vector<Attack> hm25Attacks();

struct AttackSet {
  /// A folder of models, and a new or empty folder for their copies.
  std::filesystem::path models, output;
  std::vector<Attack> attacks = hm25Attacks();
  /// A copy's seed comes from this and its model's content, so that adding models changes no other copy.
  std::uint64_t seed = 1;
};

/// Applies each attack to every model, and writes the copies and a truth.tsv for `evaluate`. Returns how many copies
/// there are. Throws std::invalid_argument if the output holds anything, and Error if there are no models.
std::size_t writeAttackSet(const AttackSet& set, const Complaint& complain, const Progress& progress = {});

}  // namespace pcl_copydetect
