#include "align/hypothesis.h"
#include "report/inspection_json.h"
#include "report/page_parts.h"
#include "scan/scan.h"

namespace pcl_copydetect {
namespace {

const std::string_view kScript =
#include "inspection.js.inc"
    ;

/// Deviations as places on the legend: the tolerance takes the middle third of the way from -1 to 1.
class Legend {
 public:
  static constexpr float kUnseen = 2;

  explicit Legend(const Inspection& inspection)
      : tolerance_(inspection.options.tolerance), range_(std::max(2 * tolerance_, std::abs(inspection.max))) {}

  float placeOf(double deviation) const {
    const double size = std::abs(deviation), beyond = std::min(1.0, (size - tolerance_) / (range_ - tolerance_));
    return static_cast<float>(
        std::copysign(size <= tolerance_ ? size / tolerance_ / 3 : (1 + 2 * beyond) / 3, deviation));
  }

  /// The colour jumps at the tolerance, and darkens beyond it, so that colour-blind readers can follow it.
  static Eigen::Array3f colourAt(float place) {
    if (place > 1) return {150, 154, 162};
    const float size = std::abs(place);
    const auto between = [](const Eigen::Array3f& from, const Eigen::Array3f& to, float share) -> Eigen::Array3f {
      return from + share * (to - from);
    };
    if (3 * size <= 1)
      return between({150, 215, 160}, place < 0 ? Eigen::Array3f(170, 228, 220) : Eigen::Array3f(222, 235, 160),
                     3 * size);
    return place < 0 ? between({70, 160, 245}, {30, 30, 150}, (3 * size - 1) / 2)
                     : between({255, 160, 30}, {170, 0, 20}, (3 * size - 1) / 2);
  }

  Json asJson() const {
    constexpr int kSwatches = 60;
    Json colours = Json::array();
    for (int i = 0; i < kSwatches; ++i) {
      const Eigen::Array3i colour = colourAt((2.0F * static_cast<float>(i) + 1) / kSwatches - 1).cast<int>();
      colours.push_back({colour[0], colour[1], colour[2]});
    }
    return {{"colours", colours}, {"range", range_}};
  }

 private:
  double tolerance_, range_;
};

/// A shape coloured by the measurement that is nearest to each place. `places` are the measurements' in its frame.
Display painted(const Shape& shape, const Points& places, const Inspection& inspection, const Legend& legend) {
  const std::vector<std::uint32_t> order = kdOrder(places, kPointsPerLeaf);
  const PointTree tree(reordered(places, order));
  const float reach = 2 * spacingOf(places);
  const auto place_on_legend = [&](const Eigen::Vector3f& point) {
    Neighbour nearest{};
    if (tree.nearest(point, reach, &nearest, 1) == 0) return Legend::kUnseen;
    return legend.placeOf(inspection.measurements[order[nearest.index]].deviation);
  };
  Display display = displayOf(shape, place_on_legend, 1, kMostDrawn);
  for (const float place : display.distances) {
    for (const float channel : Legend::colourAt(place)) display.colours.push_back(static_cast<std::uint8_t>(channel));
  }
  return display;
}

}  // namespace

std::string reportPage(const std::string& model_name, const Geometry& model, const std::string& scan_name,
                       const Geometry& scan, const Inspection& inspection) {
  Geometry measured;
  std::vector<Eigen::Vector3d> feet;
  for (const Measurement& measurement : inspection.measurements) {
    measured.points.push_back(measurement.point);
    feet.push_back(measurement.foot);
  }
  const Shape model_shape(cleaned(model));
  const Shape scan_shape(scan.isMesh() ? transformed(cleaned(scan), inspection.transform) : measured);
  const Legend legend(inspection);
  std::array<Display, 2> displays;
  parallelFor(2, [&](std::size_t i) {
    const Shape& shape = i == 0 ? model_shape : scan_shape;
    displays[i] = painted(shape, shape.frame().inward(i == 0 ? feet : measured.points), inspection, legend);
  });
  const Stage stage = staged(displays, poseOf(model_shape, scan_shape, Eigen::Affine3d::Identity()),
                             upOf(model_shape, model_name), Legend::kUnseen);
  const Eigen::Affine3d onto_stage = Eigen::Scaling(1.0 / stage.radius) * Eigen::Affine3d(stage.pose.cast<double>()) *
                                     model_shape.frame().outward().inverse();
  Json marks = Json::array();
  for (const Defect& defect : inspection.defects) {
    marks.push_back({{"at", toJson(Eigen::Vector3d(onto_stage * defect.centre))},
                     {"normal", toJson((onto_stage.linear() * defect.normal).normalized())}});
  }
  const Json report{{"title", "Inspection"},
                    {"version", PCL_COPYDETECT_VERSION},
                    {"model", factsOf(model_name, model)},
                    {"query", factsOf(scan_name, scan)},
                    {"inspection", toJson(model_name, scan_name, inspection)},
                    {"legend", legend.asJson()},
                    {"marks", marks}};
  const Json shapes{{"model", asJson(displays[0], stage.radius, 1)}, {"query", asJson(displays[1], stage.radius, 1)}};
  return pageOf(report, {dataElement("shapes-0", shapes)}, kScript);
}

}  // namespace pcl_copydetect
