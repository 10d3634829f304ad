#pragma once

#include <sqlite3.h>

namespace pcl_copydetect {

/// Ends each page that a connection writes with a checksum, and fails the reading of a page whose checksum is wrong.
/// SQLite itself notices only damage to its structure. This must outlive the connection.
class PageChecks : sqlite3_io_methods {
 public:
  static constexpr int kPageBytes = 4096, kChecksumBytes = 8;

  PageChecks() : sqlite3_io_methods{} {}
  PageChecks(const PageChecks&) = delete;
  PageChecks& operator=(const PageChecks&) = delete;

  /// Makes a blank database leave room for the checksums.
  static void makeRoom(sqlite3* connection);

  /// Does nothing for a database in memory.
  void attach(sqlite3* connection);

  /// Reads the first pages from the file, inside a transaction. Those that are only in the log so far do not count.
  bool areSound(sqlite3_int64 pages, bool with_log) const;

 private:
  static int read(sqlite3_file* file, void* bytes, int size, sqlite3_int64 offset);
  static int write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset);

  sqlite3_file* file_ = nullptr;
  const sqlite3_io_methods* plain_ = nullptr;
};

}  // namespace pcl_copydetect
