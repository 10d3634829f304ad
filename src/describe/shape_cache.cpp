#include "describe/shape_cache.h"

namespace pcl_copydetect {

ShapeCache::Shared ShapeCache::get(const std::string& name, const std::function<Shared()>& load) {
  std::unique_lock<std::mutex> lock(mutex_);
  const auto [place, is_new] = places_.try_emplace(name);
  if (is_new) {
    place->second = recent_.insert(recent_.begin(), std::make_shared<Entry>());
    recent_.front()->name = name;
  }
  recent_.splice(recent_.begin(), recent_, place->second);
  const std::shared_ptr<Entry> entry = recent_.front();
  lock.unlock();
  Shared shape = entry->shape.get(load);
  lock.lock();
  if (const auto held = places_.find(name); held != places_.end() && *held->second == entry && entry->bytes == 0) {
    // With its samples, grid and tree.
    bytes_ += entry->bytes =
        800'000 + (shape ? 60 * shape->whole().vertices().size() + 110 * shape->whole().triangles().size() : 0);
  }
  for (; bytes_ > most_bytes_; recent_.pop_back()) {
    bytes_ -= recent_.back()->bytes;
    places_.erase(recent_.back()->name);
  }
  return shape;
}

}  // namespace pcl_copydetect
