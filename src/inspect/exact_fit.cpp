#include "inspect/exact_fit.h"

#include <utility>

namespace pcl_copydetect {

Pose ExactFit::operator()(const Gauge& gauge, const Points& points, Pose pose) const {
  // Tukey's 4.685 standard deviations, in median magnitudes.
  constexpr float kMedians = 6.95F;
  // Gradually, since a few points on a small feature may be all that keeps the rest from sliding.
  constexpr float kNarrowing = 0.5F;
  float annealed = widest;
  for (int step = 0; step < steps; ++step, annealed *= kNarrowing) {
    const std::vector<Foot> feet = gauge.feetOf(points, pose);
    const float median = deviationQuantile(feet, 0.5), needed = std::max(narrowest, kMedians * median);
    PointToPlaneSystem sum(pose.translation(), freedom);
    for (const Foot& foot : feet)
      sum.add(foot.at, foot.normal, foot.deviation, tukeyWeight(foot.deviation, std::max(annealed, needed)));
    const Pose motion = sum.step(), before = std::exchange(pose, motion * pose);
    const float moved = (pose.matrix() - before.matrix()).norm();
    if (annealed <= needed && moved < 0.03F * median + 1e-6F) break;
  }
  return pose;
}

}  // namespace pcl_copydetect
