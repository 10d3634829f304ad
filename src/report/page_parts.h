#pragma once

#include <pcl_copydetect/report.h>

#include "report/html.h"

// What all report pages are made of.
namespace pcl_copydetect::reports {

/// What follows the last slash or backslash.
std::string withoutFolders(std::string_view path);

/// For text that may hold slashes, such as an id or a tag, and is a path only if it is an absolute one.
std::string unlessAbsolute(std::string_view text);

/// What a page says of a file or a catalogue's model.
struct Exhibit {
  explicit Exhibit(const ReportShape& shape);

  void describe(const Geometry& geometry);

  /// Without folders.
  std::string name;
  bool named_by_id;
  Tags tags;
  /// Empty if they are not known.
  std::string sha256, content;
  /// Another file in the page has the same name.
  bool has_namesake = false;
};

/// The name set off from the sentence around it, with the start of its hash if it has a namesake.
Html nameOf(const Exhibit& exhibit);

/// Rows for its name, hash, content and tags.
Html rowsOf(std::string_view role, const Exhibit& exhibit);

/// A command as a shell takes it.
Html commandOf(const std::vector<std::string>& words);

Html transformOf(std::string_view heading, const Eigen::Affine3d& transform);

/// A share in percent, which is 0% or 100% only if it is very nearly so.
std::string percent(double share);

/// The whole page, with the title, date, note and command above `body`.
std::string pageOf(const std::string& title, const Html& body, const ReportOptions& options);

}  // namespace pcl_copydetect::reports
