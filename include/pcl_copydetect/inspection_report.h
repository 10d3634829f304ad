#pragma once

#include <pcl_copydetect/inspect.h>
#include <pcl_copydetect/report.h>

// An inspection for programs and for people. These functions are in the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// One JSON object, as `inspect --json` writes it.
std::string toJsonLine(const std::string& model_name, const std::string& scan_name, const Inspection& inspection);

/// One HTML page that needs nothing else: the verdict, the defects, and pictures of both shapes, coloured by deviation.
/// The names are shown without their folders.
std::string reportPage(const std::string& model_name, const Geometry& model, const std::string& scan_name,
                       const Geometry& scan, const Inspection& inspection, const ReportOptions& options = {});

}  // namespace pcl_copydetect
