#pragma once

#include <pcl_copydetect/error.h>
#include <pcl_copydetect/progress.h>
#include <pybind11/pybind11.h>

#include <chrono>
#include <exception>
#include <thread>

#include "gil.h"

namespace pcl_copydetect::python {

/// Returns work(progress), run without the GIL. That callback tells `listener`, unless it is None, and runs Python's
/// signal handlers. What either raises, such as KeyboardInterrupt, cancels the work and is raised here.
template <typename Work>
auto interruptibly(const pybind11::object& listener, const Work& work) {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL from a busy thread costs 5 ms.
  constexpr std::chrono::milliseconds kBetweenChecks(100);
  const std::thread::id caller = std::this_thread::get_id();
  Clock::time_point next_check = Clock::now() + kBetweenChecks;
  std::exception_ptr raised;

  const Progress progress = [&](std::size_t done, std::size_t total) {
    if (raised) return false;
    // Python handles signals on its main thread only, so the library's own threads need not ask.
    const bool check_due = std::this_thread::get_id() == caller && Clock::now() >= next_check;
    if (!check_due && listener.is_none()) return true;
    const auto gil = unlessExiting([] { return pybind11::gil_scoped_acquire(); });
    try {
      if (check_due) next_check = Clock::now() + kBetweenChecks;
      if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
      if (!listener.is_none()) listener(done, total);
    } catch (const pybind11::error_already_set&) {
      raised = std::current_exception();
    }
    return !raised;
  };

  try {
    const WithoutGil no_gil;
    auto result = work(progress);
    if (!raised) return result;
  } catch (...) {
    if (!raised) throw;
  }
  std::rethrow_exception(raised);
}

}  // namespace pcl_copydetect::python
