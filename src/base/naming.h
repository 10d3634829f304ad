#pragma once

#include <pcl_copydetect/error.h>

#include <string>

namespace pcl_copydetect {

/// Runs `work`, and puts `name` in front of the cause of any Error.
template <typename Work>
auto withName(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error(name + ": " + error.what());
  }
}

}  // namespace pcl_copydetect
