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

  std::vector<FoundFile> findFiles(const Arguments& paths) const {
    std::vector<FoundFile> files = pcl_copydetect::findFiles(paths, [&](const std::string& message) {
      if (cluster_->leads()) complain(message);
    });
    if (files.empty() && cluster_->leads()) complain("no 3D files were found");
    return files;
  }

 private:
  std::unique_ptr<Cluster> cluster_ = Cluster::join();
};

}  // namespace pcl_copydetect::tools
