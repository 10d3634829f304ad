#pragma once

#include <stdexcept>
#include <string>

namespace [[gnu::visibility("default")]] pcl_copydetect {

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
