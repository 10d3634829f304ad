#pragma once

#include <dlfcn.h>
#include <fmt/format.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/installation.h>

#include <filesystem>

namespace pcl_copydetect {

/// A function of a module. The module stays loaded.
template <typename Function>
Function* loadFromModule(const char* name, const char* function, std::string_view if_missing) {
  // Globally, since Open MPI's own plugins look for its symbols there.
  void* module =
      dlopen((libraryFolder() / fmt::format("libpcl_copydetect_{}.so", name)).c_str(), RTLD_LAZY | RTLD_GLOBAL);
  if (module == nullptr) throw Error(fmt::format("{} ({})", if_missing, dlerror()));
  return reinterpret_cast<Function*>(dlsym(module, function));
}

}  // namespace pcl_copydetect
