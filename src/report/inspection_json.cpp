#include "report/inspection_json.h"

namespace pcl_copydetect {

Json toJson(const std::string& model, const std::string& scan, const Inspection& inspection) {
  Json defects = Json::array();
  for (const Defect& defect : inspection.defects) {
    defects.push_back({{"centre", toJson(defect.centre)},
                       {"normal", toJson(defect.normal)},
                       {"area", defect.area},
                       {"deviation", defect.deviation}});
  }
  Json line{{"model", model},
            {"query", scan},
            {"pass", inspection.pass},
            {"fits", inspection.fits},
            {"tolerance", inspection.options.tolerance},
            {"scale", inspection.options.scale},
            {"mean", inspection.mean},
            {"rms", inspection.rms},
            {"p95", inspection.p95},
            {"max", inspection.max},
            {"defects", defects},
            {"seen", inspection.seen},
            {"noise", inspection.noise},
            {"resolution", inspection.resolution},
            {"points", inspection.measurements.size()},
            {"strays", inspection.strays.size()},
            {"transform", toJson(inspection.transform)},
            {"summary", describe(inspection)}};
  if (inspection.size) line["size"] = *inspection.size;
  return line;
}

std::string toJsonLine(const std::string& model_name, const std::string& scan_name, const Inspection& inspection) {
  return toLine(toJson(model_name, scan_name, inspection));
}

}  // namespace pcl_copydetect
