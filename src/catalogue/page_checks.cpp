#include "catalogue/page_checks.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>

#include "base/checksum.h"

namespace pcl_copydetect {
namespace {

constexpr int kContentBytes = PageChecks::kPageBytes - PageChecks::kChecksumBytes;
constexpr int kHeaderBytes = 100, kRoomInHeader = 20;

/// The file's header is left out: SQLite rewrites it when it copies a database, and checks it by itself.
std::uint64_t checksumOfPage(const char* page, sqlite3_int64 offset) {
  return checksumOf(std::string_view(page, kContentBytes).substr(offset == 0 ? kHeaderBytes : 0), offset);
}

}  // namespace

void PageChecks::makeRoom(sqlite3* connection) {
  int room = kChecksumBytes;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_RESERVE_BYTES, &room);
}

void PageChecks::attach(sqlite3* connection) {
  sqlite3_file* file = nullptr;
  sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, static_cast<void*>(&file));
  if (file == nullptr || file->pMethods == nullptr || file_ != nullptr) return;
  file_ = file;
  plain_ = file->pMethods;
  static_cast<sqlite3_io_methods&>(*this) = *plain_;
  iVersion = 2;  // without mapped memory, which would pass these by
  xRead = read;
  xWrite = write;
  file->pMethods = this;
}

bool PageChecks::areSound(sqlite3_int64 pages, bool with_log) const {
  if (file_ == nullptr) return true;
  if (sqlite3_int64 bytes = 0; with_log && xFileSize(file_, &bytes) == SQLITE_OK)
    pages = std::min(pages, bytes / kPageBytes);
  std::array<char, kPageBytes> page{};
  const auto is_sound = [&](sqlite3_int64 i) {
    return read(file_, page.data(), kPageBytes, i * kPageBytes) == SQLITE_OK &&
           (i > 0 || page[kRoomInHeader] == kChecksumBytes);
  };
  // A page may be caught while it is copied in from the log.
  return std::ranges::all_of(std::views::iota(sqlite3_int64{0}, pages),
                             [&](sqlite3_int64 i) { return std::ranges::any_of(std::views::repeat(i, 3), is_sound); });
}

int PageChecks::read(sqlite3_file* file, void* bytes, int size, sqlite3_int64 offset) {
  const int status = static_cast<const PageChecks*>(file->pMethods)->plain_->xRead(file, bytes, size, offset);
  if (status != SQLITE_OK || size != kPageBytes) return status;
  const char* page = static_cast<const char*>(bytes);
  const std::uint64_t checksum = checksumOfPage(page, offset);
  if (std::memcmp(page + kContentBytes, &checksum, sizeof checksum) == 0) return SQLITE_OK;
  // SQLite does not write a page that is freed as soon as it is made.
  return std::all_of(page, page + size, [](char byte) { return byte == 0; }) ? SQLITE_OK : SQLITE_IOERR_DATA;
}

int PageChecks::write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  if (size == kPageBytes) {
    // Into SQLite's own copy, so that its journal and its backups carry the checksum too.
    char* page = static_cast<char*>(const_cast<void*>(bytes));
    const std::uint64_t checksum = checksumOfPage(page, offset);
    std::memcpy(page + kContentBytes, &checksum, sizeof checksum);
  }
  return static_cast<const PageChecks*>(file->pMethods)->plain_->xWrite(file, bytes, size, offset);
}

}  // namespace pcl_copydetect
