#pragma once

#include <pcl/PCLPointCloud2.h>
#include <pcl_copydetect/identify.h>

#include <map>

// What the nodes do, without ROS.
namespace pcl_copydetect::nodes {

enum class Job { kIdentify, kCheckCopies };

/// The nodes' parameters.
struct Settings {
  std::string catalogue;
  int top = 5;
  /// Model units per cloud unit; 0 if unknown.
  double scale = 0;
  bool scene = false;
  /// Also give a TF frame to a best guess that is not verified.
  bool unverified_frames = false;
  std::string frame_prefix = "object";

  template <typename Read>
  void read(const Read& read) {
    read("catalogue", catalogue);
    read("top", top);
    read("scale", scale);
    read("scene", scene);
    read("unverified_frames", unverified_frames);
    read("frame_prefix", frame_prefix);
  }
};

/// A model where it was found, in the cloud's frame and units.
struct Placement {
  std::string label;
  /// Empty if it gets no TF frame.
  std::string frame;
  bool sure = false;
  /// Of the model file's origin and axes. A mirrored model's x axis is turned round.
  Eigen::Isometry3d pose;
  /// Three for each triangle; or, if the model is a cloud, its points.
  std::vector<Eigen::Vector3d> corners;
  bool is_mesh = true;
};

struct Outcome {
  /// One JSON object: `objects` or `matches` as the tools write them, or `error`.
  std::string json;
  std::string error;
  std::vector<Placement> placements;
};

class Recogniser {
 public:
  /// Loads the catalogue, once. Throws Error if it or a setting is unusable.
  Recogniser(Job job, Settings settings);

  /// A cloud that cannot be used gives an outcome with its error.
  Outcome process(const pcl::PCLPointCloud2& cloud, double stamp);

 private:
  Placement place(const std::string& model, const std::string& sha256, const Eigen::Affine3d& to_model, bool sure,
                  std::size_t number);

  Settings settings_;
  Catalogue catalogue_;
  std::optional<Identifier> identifier_;
  std::optional<Tracker> tracker_;
  std::map<std::string, Geometry> outlines_;
};

}  // namespace pcl_copydetect::nodes
