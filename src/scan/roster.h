#pragma once

#include <pcl_copydetect/identify.h>

namespace pcl_copydetect {

/// Gives objects their ids, and gives one that turns up again near where it was lost the same.
class Roster {
 public:
  /// For each frame. Objects that have an id keep it. One that is found again is put into that of its poses which is
  /// nearest to its last.
  void enrol(std::vector<SceneObject>& objects);

 private:
  struct Entry {
    std::size_t id, frame;
    Eigen::AlignedBox3d box;
    /// If it was verified.
    std::optional<Candidate> model;
  };

  std::vector<Entry> entries_;
  std::size_t next_id_ = 0, frame_ = 0;
};

}  // namespace pcl_copydetect
