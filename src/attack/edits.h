#pragma once

#include <pcl_copydetect/attack.h>

#include "base/random.h"

// The attacks one by one. Each takes cleaned geometry; `strength` is as in its name.
namespace pcl_copydetect::edits {

Geometry crop(Geometry geometry, double strength, Random& random);
Geometry noise(Geometry geometry, double strength, Random& random);
Geometry quantise(Geometry geometry, double strength, Random& random);
Geometry smooth(Geometry geometry, double strength, Random& random);
Geometry simplify(Geometry geometry, double strength, Random& random);
Geometry reorder(Geometry geometry, double strength, Random& random);
Geometry similarity(Geometry geometry, double strength, Random& random);
Geometry mirror(Geometry geometry, double strength, Random& random);
Geometry midpoint(Geometry geometry, double strength, Random& random);
Geometry loop(Geometry geometry, double strength, Random& random);
Geometry sqrt3(Geometry geometry, double strength, Random& random);
Geometry split(Geometry geometry, double strength, Random& random);
Geometry graft(Geometry geometry, double strength, Random& random);
Geometry supports(Geometry geometry, double strength, Random& random);
Geometry base(Geometry geometry, double strength, Random& random);
Geometry assembly(Geometry geometry, double strength, Random& random);
Attacked scan(const Geometry& geometry, Random& random);

}  // namespace pcl_copydetect::edits

/// In the module that links OpenMesh.
extern "C" void pclCopydetectSubdivide(pcl_copydetect::Geometry& mesh, bool by_loop);
