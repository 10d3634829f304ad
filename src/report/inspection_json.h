#pragma once

#include <pcl_copydetect/inspection_report.h>

#include <pcl_copydetect/json.h>

namespace pcl_copydetect {

Json toJson(const std::string& model, const std::string& scan, const Inspection& inspection);

}  // namespace pcl_copydetect
