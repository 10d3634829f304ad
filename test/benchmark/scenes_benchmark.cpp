#include "benchmark/timing.h"
#include "support/ray_caster.h"

namespace pcl_copydetect::cell {
namespace {

using benchmark::State;

constexpr std::size_t kObjects = 5, kModels = 24, kFrames = 30;

/// Five parts on a turntable that goes round in six seconds of a camera's frames.
Geometry frameAt(std::size_t frame, int width) {
  std::vector<Geometry> meshes{table()};
  for (std::size_t i = 0; i < kObjects; ++i) {
    const Eigen::Matrix3d turn =
        turned(2 * M_PI * (static_cast<double>(i) / kObjects + static_cast<double>(frame) / 180));
    meshes.push_back(placed(part(i), at(turn * Eigen::Vector3d(75, 0, 30), turn * Random(i).rotation())));
  }
  return Sensor{.width = width, .height = width * 3 / 4, .focal = 1.4 * width}.shoot(meshes, frame).frame;
}

double verifiedIn(const std::vector<SceneObject>& objects) {
  return static_cast<double>(
      std::ranges::count_if(objects, [](const auto& own) { return own.candidates[0].verified; }));
}

void scene(State& state) {
  const Identifier identifier(partsUpTo(kModels));
  const Geometry frame = frameAt(0, static_cast<int>(state.range(0)));
  state.counters["verified"] = verifiedIn(identifier.identifyScene(frame, kToScale));
  timeAs(state, [&] { identifier.identifyScene(frame, kToScale); });
}
TIMED(scene, "Identifier/scene/width")->Arg(640)->Arg(2000);

void tracking(State& state) {
  const Identifier identifier(partsUpTo(kModels));
  std::vector<Geometry> frames;
  for (std::size_t i = 0; i < kFrames; ++i) frames.push_back(frameAt(i, 640));
  // There and back, so that each run starts where the last one ended.
  frames.append_range(std::vector(frames.rbegin(), frames.rend()));
  Tracker tracker(identifier, kToScale);
  tracker.track(frames[0]);
  double verified = 0;
  const double seconds = timeAs(state, [&] {
    verified = 0;
    for (const Geometry& frame : frames) verified += verifiedIn(tracker.track(frame));
  });
  state.counters["frames a second"] = 2 * kFrames / seconds;
  state.counters["verified"] = verified / (2 * kFrames);
  state.counters["searches"] = static_cast<double>(tracker.searches());
  state.counters["times a search"] =
      secondsOf([&] { identifier.identifyScene(frames[0], kToScale); }) / seconds * 2 * kFrames;
}
TIMED(tracking, "Tracker/five objects");

}  // namespace
}  // namespace pcl_copydetect::cell
