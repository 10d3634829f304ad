#pragma once

#include "describe/balls.h"
#include "describe/connectivity.h"
#include "describe/triangle_keys.h"

namespace pcl_copydetect {

/// A shape with its descriptors, each worked out on first use.
class Described : public Shape {
 public:
  using Shape::Shape;

  const std::vector<TriangleKey>& keys() const {
    return keys_.get([this] { return triangleKeys(*this, 1536); });
  }
  const Connectivity& connectivity() const {
    return connectivity_.get([this] { return connectivityOf(*this); });
  }
  const BallSource& ballSource() const {
    return *source_.get([this] { return std::optional<BallSource>(positionsOf(samples())); });
  }
  const std::vector<Ball>& sparse() const {
    return sparse_.get([this] { return sparseBalls(ballSource()); });
  }
  const std::vector<Ball>& dense() const {
    return dense_.get([this] { return denseBalls(ballSource()); });
  }

 private:
  Lazy<std::vector<TriangleKey>> keys_;
  Lazy<Connectivity> connectivity_;
  Lazy<std::optional<BallSource>> source_;
  Lazy<std::vector<Ball>> sparse_, dense_;
};

inline bool sameConnectivity(const Described& a, const Described& b) {
  return a.isMesh() && a.triangles().size() == b.triangles().size() && a.vertices().size() == b.vertices().size() &&
         a.connectivity().fingerprint == b.connectivity().fingerprint;
}

/// Unrelated meshes never have that.
inline bool sameIrregularConnectivity(const Described& a, const Described& b) {
  return sameConnectivity(a, b) && a.connectivity().irregular;
}

}  // namespace pcl_copydetect
