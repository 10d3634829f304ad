#pragma once

#include <pcl_copydetect/identify.h>

#include <chrono>
#include <functional>
#include <variant>

// Findings as one HTML page for people. In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// A file or a catalogue's model, as a report names and draws it.
struct ReportShape {
  /// A path, which is shown without its folders.
  std::string name;
  /// Called when the page is written, from any thread. Its SHA-256 goes into the page. If it throws Error, the finding
  /// is given without pictures.
  std::function<Geometry()> load;
  Tags tags{};
  /// The name is an id and no path, and is shown whole.
  bool named_by_id = false;
};

struct ReportItem {
  /// Items in a row with the same heading are listed under it. It is shown without folders.
  std::string heading;
  ReportShape model, query;
  /// Nothing if the query matched no model.
  std::variant<std::monostate, Match, Candidate> finding;
};

struct ReportOptions {
  /// A case note, which is shown as text at the top.
  std::string note{};
  /// Adds the shapes themselves, to be turned in 3D. Whoever gets such a page gets a usable copy of them.
  bool embed_meshes = false;
  /// The words of the command that repeats the result. They are quoted for a shell, and absolute paths lose their
  /// folders.
  std::vector<std::string> command{};
  /// The inputs that could not be judged, so that the page is not taken to clear them. They are shown without folders;
  /// an empty name stands for one that is not known by name.
  std::vector<std::string> not_judged{};
  /// The tags of the models that a search left out.
  std::vector<std::pair<std::string, std::string>> except{};
  std::chrono::system_clock::time_point date = std::chrono::system_clock::now();
  /// Told of each finding that is drawn.
  Progress progress{};
};

/// From the query to the model, if the finding has a pose.
std::optional<Eigen::Affine3d> transformOf(const ReportItem& item);

/// One HTML page that needs nothing else: each finding in words and pictures, with its files' hashes. It holds no
/// geometry and no script unless `embed_meshes` is set. A long list gets one small pair of pictures for each finding.
std::string reportPage(const std::string& title, const std::vector<ReportItem>& items,
                       const ReportOptions& options = {});

}  // namespace pcl_copydetect
