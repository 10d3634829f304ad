#include "read/file_bytes.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <fstream>

#include "base/input_limits.h"

namespace pcl_copydetect {
namespace fs = std::filesystem;

FileBytes::FileBytes(const fs::path& file, std::size_t most) {
  std::error_code error;
  const fs::file_status status = fs::status(file, error);
  if (error) throw Error(error.message());
  if (!fs::is_regular_file(status)) throw Error(fs::is_directory(status) ? "is a folder" : "is not a regular file");
  size_ = std::min<std::size_t>(most, fs::file_size(file));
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

std::string stampOf(const fs::path& file) {
  struct stat facts{};
  if (stat(file.c_str(), &facts) != 0) return "";
  return fmt::format("{} {}.{} {}.{}", facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec,
                     facts.st_ctim.tv_nsec);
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
  struct stat earlier{};
  const bool replacing = !in_place && stat(target.c_str(), &earlier) == 0;
  // Until it has the earlier file's mode, nobody else may read the draft.
  if (replacing) close(open(draft.c_str(), O_CREAT | O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR));
  std::ofstream stream(draft, std::ios::binary);
  stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  stream.close();
  error = stream ? std::error_code() : std::error_code(errno, std::generic_category());
  if (!error && replacing) {
    [[maybe_unused]] const int refused = chown(draft.c_str(), earlier.st_uid, earlier.st_gid);  // for most users
    fs::permissions(draft, static_cast<fs::perms>(earlier.st_mode) & fs::perms::mask, error);
  }
  if (!error && !in_place) fs::rename(draft, target, error);
  if (!error) return;
  std::error_code ignored;
  if (!in_place) fs::remove(draft, ignored);
  throw Error(fmt::format("{}: cannot be written: {}", file.string(), error.message()));
}

}  // namespace pcl_copydetect
