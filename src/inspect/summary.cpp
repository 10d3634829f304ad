#include <fmt/format.h>
#include <pcl_copydetect/inspect.h>

namespace pcl_copydetect {
namespace {

std::string whyItDoesNotFit(const Inspection& inspection) {
  const double scale = inspection.options.scale;
  if (inspection.size) {
    return fmt::format("the scan does not fit the model at a scale of {:g}, but would at {:.4g}; check the scale",
                       scale, scale / *inspection.size);
  }
  if (inspection.seen > 0) return "the scan covers too little of the model to be placed on it; check the scale";
  return "the scan does not fit the model: it is not of this model, shows other things too, or has the wrong scale";
}

}  // namespace

std::string describe(const Inspection& inspection) {
  if (!inspection.fits) return "fail: " + whyItDoesNotFit(inspection);
  const std::size_t count = inspection.defects.size();
  const double tolerance = inspection.options.tolerance;
  std::string text = count == 0 ? fmt::format("pass: no defect beyond the tolerance of {:g}", tolerance)
                                : fmt::format("fail: {} defect{} beyond the tolerance of {:g}, the worst {:+.3g}",
                                              count, count == 1 ? "" : "s", tolerance, inspection.defects[0].deviation);
  if (inspection.size && count > 0) {
    text += fmt::format("; the part is {:.2g}% {} than the model, unless the scale is wrong",
                        100 * std::abs(*inspection.size - 1), *inspection.size < 1 ? "smaller" : "larger");
  }
  if (inspection.resolution > tolerance)
    text += fmt::format("; the scan is too noisy to show defects under {:.2g}", inspection.resolution);
  return text + fmt::format("; {:.0f}% of the model was seen", 100 * inspection.seen);
}

}  // namespace pcl_copydetect
