#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What a catalogue remembers of a model's file, to tell later what has become of it.
namespace pcl_copydetect {

/// A file's own stamp, and then each companion's name and stamp, with a null after each. A member of an archive has
/// the archive's.
std::string stampWith(const std::string& own_stamp, const std::filesystem::path& file,
                      const std::vector<std::string>& companions);

/// Whether a file, and those beside it that hold its geometry, are as they were when the model got that stamp.
bool isUpToDate(const std::string& file, const std::string& stamp);

/// Whether there is surely nothing at this path. What cannot be looked at may well be there.
bool isMissing(const std::string& file);

/// The nearest folder above a path that exists.
std::filesystem::path nearestFolderOf(const std::filesystem::path& path);

/// The id of the file system that a folder lies on, a blank, and its mount point.
std::string volumeOf(std::filesystem::path folder);

}  // namespace pcl_copydetect
