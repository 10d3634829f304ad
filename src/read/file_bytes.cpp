#include "read/file_bytes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <fstream>

#include "base/input_limits.h"

namespace pcl_copydetect {
namespace fs = std::filesystem;

FileBytes::FileBytes(const fs::path& file) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (error) throw Error(error.message());
  if (!fs::is_regular_file(status)) throw Error(fs::is_directory(status) ? "is a folder" : "is not a regular file");
  size_ = fs::file_size(file);
  if (size_ == 0) throw Error("is empty");
  checkLimit(size_, kMaxFileBytes, "bytes");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw Error(std::generic_category().message(errno));
  data_.reset(new char[size_]);
  // Faults on small pages would take longer than the reading.
  constexpr std::size_t kHugePage = 2U << 20U;
  void* aligned = data_.get();
  if (std::size_t rest = size_; std::align(kHugePage, kHugePage, aligned, rest) != nullptr)
    madvise(aligned, rest, MADV_HUGEPAGE);
  if (!stream.read(data_.get(), static_cast<std::streamsize>(size_))) throw Error("could not be read to its end");
}

std::string sha256Hex(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string extensionOf(const fs::path& file) {
  const std::string extension = file.extension().string();
  return extension.empty() ? extension : boost::algorithm::to_lower_copy(extension.substr(1));
}

void replaceFile(const fs::path& file, std::string_view bytes) {
  std::error_code error;
  // A device or pipe, such as /dev/stdout, is written in place; a link keeps pointing at the file.
  const bool in_place = fs::exists(file, error) && !fs::is_regular_file(file, error);
  const fs::path target = fs::is_regular_file(file, error) ? fs::canonical(file) : file;
  const fs::path draft = in_place ? file : fs::path(fmt::format("{}.{}.part", target.string(), getpid()));
  std::ofstream stream(draft, std::ios::binary);
  stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  stream.close();
  error = stream ? std::error_code() : std::error_code(errno, std::generic_category());
  if (!error && !in_place) fs::rename(draft, target, error);
  if (!error) return;
  std::error_code ignored;
  if (!in_place) fs::remove(draft, ignored);
  throw Error(fmt::format("{}: cannot be written: {}", file.string(), error.message()));
}

}  // namespace pcl_copydetect
