#pragma once

#include <pcl_copydetect/cluster.h>
#include <pcl_copydetect/files.h>

#include "common/command_line.h"
#include "common/output.h"

namespace pcl_copydetect::tools {

/// A command's cluster. What all ranks would say alike, only the first says.
class Ranks {
 public:
  Cluster& cluster() { return *cluster_; }

  Progress progress(std::string doing) const { return cluster_->leads() ? showProgress(std::move(doing)) : Progress(); }

  /// For what every rank finds alike.
  Complaint once(const Complaint& complaint) const {
    return cluster_->leads() ? complaint : [](const std::string&) {};
  }

  std::vector<FoundFile> findFiles(const Arguments& paths, const Complaint& complaint = complain,
                                   const FindOptions& options = {}) const {
    std::vector<FoundFile> files = pcl_copydetect::findFiles(paths, once(complaint), options);
    if (files.empty()) once(complain)("no 3D files were found");
    return files;
  }

 private:
  std::unique_ptr<Cluster> cluster_ = Cluster::join();
};

}  // namespace pcl_copydetect::tools
