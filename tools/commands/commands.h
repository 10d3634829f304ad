#pragma once

#include "common/command_line.h"

// The commands of pcl_copydetect, each in the file of its name.
namespace pcl_copydetect::tools {

int compare(const Arguments& arguments);
int index(const Arguments& arguments);
int list(const Arguments& arguments);
int remove(const Arguments& arguments);
int merge(const Arguments& arguments);
int search(const Arguments& arguments);
int dedup(const Arguments& arguments);
int train(const Arguments& arguments);
int identify(const Arguments& arguments);
int inspect(const Arguments& arguments);
int attack(const Arguments& arguments);
int evaluate(const Arguments& arguments);
int info(const Arguments& arguments);

}  // namespace pcl_copydetect::tools
