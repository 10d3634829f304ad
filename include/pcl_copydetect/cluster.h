#pragma once

#include <memory>
#include <string>
#include <vector>

// In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// The processes that share a job. This one is a process on its own; the MPI module derives from it.
class Cluster {
 public:
  /// The ranks of `mpirun` or `srun` if either started this process, and otherwise this process alone.
  static std::unique_ptr<Cluster> join();
  /// This process alone, whatever started it.
  static Cluster& alone();

  Cluster() = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster() = default;

  virtual std::size_t rank() const { return 0; }
  virtual std::size_t size() const { return 1; }
  /// Every rank calls it, and gets what each gave, in order of rank.
  virtual std::vector<std::string> exchange(std::string own) { return {std::move(own)}; }

  bool leads() const { return rank() == 0; }
  bool owns(std::size_t item) const { return item % size() == rank(); }
};

}  // namespace pcl_copydetect
