#pragma once

#include "describe/described.h"
#include "judge/evidence.h"
#include "judge/plainness.h"

namespace pcl_copydetect {

/// One shape's view of an alignment. Tolerances are shares of the smaller shape's radius.
struct Side {
  const Described& shape;
  const Described& other;
  const Distances& distances;
  Pose across;
  float unit;  ///< the smaller radius, in this shape's frame

  float within(float tolerance) const { return distances.shareWithin(tolerance); }
  float toleranceFor(float share) const;

  /// The share of the shared surface that also faces the same way.
  float facing(float tolerance) const;

  /// Of the shared surface.
  Plainness plainness(float tolerance) const;

  /// Of all that is not plain on this shape, the share that the other has too. Two gears agree on their faces, and
  /// not on their teeth.
  float agreementOnDetail(float tolerance) const;

  float shareOnOther(const Points& points, float tolerance) const;

  /// Whether this is the other mesh with most of its vertices left out.
  bool isDecimated() const;

  /// How many of a mesh's vertices are also the other's.
  std::size_t sharedVertices(float tolerance) const;

  /// How much would lie as near the other surface if it were shaken. In a thicket, everything does.
  float chance(float tolerance) const;
};

}  // namespace pcl_copydetect
