#pragma once

#include "common/command_line.h"

// The commands of pcl_copydetect, each in the file of its name.
namespace pcl_copydetect::tools {

int info(const Arguments& arguments);

}  // namespace pcl_copydetect::tools
