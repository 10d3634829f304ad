#include "read/isolation.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <system_error>

#include "base/bytes.h"
#include "read/module.h"

namespace pcl_copydetect {
namespace {

[[noreturn]] void runChild(const std::function<Geometry()>& read, std::size_t file_bytes, std::FILE* reply) {
  // A minute of processor time, and twenty seconds more for each megabyte, is far beyond any sound file.
  const rlim_t seconds = 60 + file_bytes / 50'000;
  const rlimit time{seconds, seconds}, no_core{0, 0};
  setrlimit(RLIMIT_CPU, &time);
  setrlimit(RLIMIT_CORE, &no_core);
  alarm(10 * seconds);  // in case it waits, and so uses no time
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  Geometry geometry;
  std::string failure;
  try {
    geometry = read();
  } catch (const std::exception& error) {
    failure = error.what();
  } catch (...) {
    _exit(1);
  }
  const std::string bytes = toBytes(failure, geometry.points, geometry.triangles);
  _exit(std::fwrite(bytes.data(), 1, bytes.size(), reply) == bytes.size() && std::fflush(reply) == 0 ? 0 : 1);
}

}  // namespace

Geometry readInChildProcess(const std::function<Geometry()>& read, std::size_t file_bytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> reply(fdopen(memfd_create("geometry", MFD_CLOEXEC), "w+"),
                                                              std::fclose);
  std::unique_lock<std::mutex> lock(moduleMutex());
  const pid_t child = reply ? fork() : -1;
  lock.unlock();
  if (child < 0) throw Error("its reader could not be started: " + std::generic_category().message(errno));
  if (child == 0) runChild(read, file_bytes, reply.get());
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  std::string bytes(lseek(fileno(reply.get()), 0, SEEK_END), '\0');
  std::rewind(reply.get());
  if (status != 0 || bytes.empty() || std::fread(bytes.data(), 1, bytes.size(), reply.get()) != bytes.size()) {
    throw Error("is damaged: its reader crashed or hung on it");
  }
  Geometry geometry;
  std::string failure;
  ByteReader{bytes}(failure, geometry.points, geometry.triangles);
  if (!failure.empty()) throw Error(failure);
  return geometry;
}

}  // namespace pcl_copydetect
