#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace pcl_copydetect {

/// The whole content of a file. Errors give the cause alone; the caller adds the name.
class FileBytes {
 public:
  explicit FileBytes(const std::filesystem::path& file);
  std::string_view view() const { return {data_.get(), size_}; }

 private:
  std::unique_ptr<char[]> data_;  // a vector would clear gigabytes before filling them
  std::size_t size_ = 0;
};

std::string sha256Hex(std::string_view bytes);

/// The extension in lower case, without its dot.
std::string extensionOf(const std::filesystem::path& file);

/// Writes beside `file` and renames, so that a failure leaves what was there. Throws Error, naming the file.
void replaceFile(const std::filesystem::path& file, std::string_view bytes);

}  // namespace pcl_copydetect
