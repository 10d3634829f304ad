#pragma once

#include <cxxabi.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

namespace pcl_copydetect::python {

/// Before 3.14, Python ends a daemon thread that takes the GIL during exit by unwinding it, which through a destructor
/// or OpenMP aborts the process. This leaves the thread waiting instead, as 3.14 does.
template <typename TakeGil>
auto unlessExiting(const TakeGil& take_gil) {
  try {
    return take_gil();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

/// Releases the GIL while it lives.
class WithoutGil {
 public:
  WithoutGil() = default;
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil() {
    unlessExiting([&] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

}  // namespace pcl_copydetect::python
