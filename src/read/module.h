#pragma once

#include <dlfcn.h>
#include <fmt/format.h>
#include <pcl_copydetect/error.h>

#include <mutex>

namespace pcl_copydetect {

/// Held while a module is loaded, so that no fork copies one half loaded.
inline std::mutex& moduleMutex() {
  static std::mutex mutex;
  return mutex;
}

/// A function of a module that lies beside this library. The module stays loaded.
template <typename Function>
Function* loadFromModule(const char* name, const char* function, std::string_view if_missing) {
  const std::lock_guard<std::mutex> lock(moduleMutex());
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&loadFromModule<Function>), &own);
  const std::string_view library = own.dli_fname;
  const std::string path = fmt::format("{}libpcl_copydetect_{}.so", library.substr(0, library.rfind('/') + 1), name);
  // Globally, since Open MPI's own plugins look for its symbols there.
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL);
  if (module == nullptr) throw Error(fmt::format("{} ({})", if_missing, dlerror()));
  return reinterpret_cast<Function*>(dlsym(module, function));
}

}  // namespace pcl_copydetect
