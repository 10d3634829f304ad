#pragma once

#include <list>
#include <map>

#include "describe/assembly.h"

namespace pcl_copydetect {

/// The shapes that were used last, with all that has been worked out for them. Any thread may use it.
class ShapeCache {
 public:
  using Shared = std::shared_ptr<const Assembly>;

  explicit ShapeCache(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  /// `load` is called unless the shape of that name is held. It may return null.
  Shared get(const std::string& name, const std::function<Shared()>& load);

 private:
  struct Entry {
    std::string name;
    Lazy<Shared> shape;
    std::size_t bytes = 0;
  };

  std::size_t most_bytes_;
  std::mutex mutex_;
  std::list<std::shared_ptr<Entry>> recent_;
  std::map<std::string, std::list<std::shared_ptr<Entry>>::iterator> places_;
  std::size_t bytes_ = 0;
};

}  // namespace pcl_copydetect
