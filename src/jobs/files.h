#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "describe/described.h"

namespace pcl_copydetect {

/// Told of each input that cannot be used, from one thread at a time. The job goes on.
using Complaint = std::function<void(const std::string& message)>;

struct FoundFile {
  std::string path;
  /// A text file met in a folder, which may well be a licence or a note. It is no fault if it holds no geometry.
  bool doubtful = false;
};

/// The named files, and the geometry files under the named folders in order of name. A file that several paths or
/// links lead to is listed once, by a path that is no link if there is one.
std::vector<FoundFile> findFiles(const std::vector<std::string>& paths, const Complaint& complain);

/// What tells one file from another, whatever path leads to it.
std::pair<std::uint64_t, std::uint64_t> identityOf(const std::string& file);

/// Throws Error, naming the file.
std::unique_ptr<Described> readShape(const std::string& file);

struct ListRow {
  std::string place;  ///< the list and the line, for messages
  std::vector<std::string> cells;
};

/// The rows of a list whose first column names files, as an editor or a spreadsheet saves it: in UTF-8 or UTF-16,
/// with tabs, commas or semicolons, and with or without a heading.
std::vector<ListRow> readList(const std::string& file);

/// A relative path in a list starts from the current folder or, if nothing is there, from the list's.
std::string resolveListed(const std::string& list, const std::string& path);

}  // namespace pcl_copydetect
