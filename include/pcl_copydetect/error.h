#pragma once

#include <stdexcept>

namespace pcl_copydetect {

/// Input that cannot be used. what() is one line that names the cause, and the file if there is one.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Thrown out of a long call whose progress callback returned false.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace pcl_copydetect
