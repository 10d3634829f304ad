#pragma once

#include <pcl_copydetect/files.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace pcl_copydetect {

/// The content of a file. Errors give the cause alone; the caller adds the name.
class FileBytes {
 public:
  /// Enough of a file's start to hold any header.
  static constexpr std::size_t kStart = 1U << 16U;

  explicit FileBytes(const std::filesystem::path& file, std::size_t most = SIZE_MAX);
  std::string_view view() const { return {data_.get(), size_}; }

 private:
  std::unique_ptr<char[]> data_;  // a vector would clear gigabytes before filling them
  std::size_t size_ = 0;
};

/// A file's size and dates, or nothing if there is no such file. The dates include the last change of any kind, since
/// copying tools can keep the others.
std::string stampOf(const std::filesystem::path& file);

}  // namespace pcl_copydetect
