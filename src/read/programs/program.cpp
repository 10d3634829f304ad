#include "read/programs/program.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>

#include "base/geometry_bytes.h"
#include "base/input_limits.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

/// A minute of processor time, and twenty seconds more for each megabyte, is far beyond any sound file.
void allowTimeFor(const fs::path& file) {
  static rlim_t seconds = 60;
  seconds += fs::file_size(file) / 50'000;
  rlimit time{};
  getrlimit(RLIMIT_CPU, &time);
  time.rlim_cur = std::min(seconds, time.rlim_max);
  setrlimit(RLIMIT_CPU, &time);
  alarm(10 * seconds);  // in case it waits, and so uses no time
}

[[noreturn]] void answer(const fs::path& file) {
  Companions companions(file);
  Geometry geometry;
  std::string failure;
  try {
    allowTimeFor(file);
    geometry = readInProgram(file, companions);
  } catch (const std::bad_alloc&) {
    failure = "there is not enough memory to read it";
  } catch (const std::exception& error) {
    failure = error.what();
  }
  ByteWriter reply;
  reply(failure, companions.used(), geometry.points, geometry.triangles, geometry.loose_points);
  writeObjects(reply, geometry.objects);
  std::FILE* stream = fdopen(kReplyFile, "w");
  const bool written = std::fseek(stream, 0, SEEK_SET) == 0 &&
                       std::fwrite(reply.bytes.data(), 1, reply.bytes.size(), stream) == reply.bytes.size();
  _exit(written && std::fflush(stream) == 0 ? 0 : 1);
}

}  // namespace

fs::path Companions::find(std::string reference, const fs::path& referrer) {
  std::replace(reference.begin(), reference.end(), '\\', '/');
  const auto inside = [&](const fs::path& path) {
    const fs::path relative = path.lexically_normal().lexically_relative(folder_.lexically_normal());
    return relative.empty() || *relative.begin() == ".." ? fs::path() : relative;
  };
  const fs::path named = inside(referrer.parent_path() / reference);
  // Exporters often write the path that a file had on their own machine.
  for (const fs::path& relative : {named, inside(referrer.parent_path() / fs::path(reference).filename())}) {
    if (relative.empty() || !fs::is_regular_file(folder_ / relative)) continue;
    if (std::find(used_.begin(), used_.end(), relative) == used_.end()) {
      used_.push_back(relative);
      allowTimeFor(folder_ / relative);
    }
    return folder_ / relative;
  }
  throw Error(fmt::format("needs the file {}, which {}", excerpt(reference),
                          named.empty() ? "lies outside its folder; put that beside it" : "is missing"));
}

void place(Geometry part, const Eigen::Affine3d& pose, const std::string& name, Geometry& scene) {
  const auto size_of = [](const Geometry& geometry) {
    return std::max(geometry.points.size() + geometry.loose_points.size(), geometry.triangles.size());
  };
  checkLimit(size_of(scene) + size_of(part), kMaxElements, "points or triangles");
  for (const auto& [a, b, c] : part.triangles) {
    if (std::max({a, b, c}) >= part.points.size()) throw Error("a face refers to a vertex that does not exist");
  }
  if (part.isMesh() && part.objects.empty() && !name.empty()) part.objects = {{name, 0}};
  append(scene, transformed(std::move(part), pose));
}

}  // namespace pcl_copydetect

/// Reads each file in a child of its own, so that no file can affect the next. There are no threads here to fork.
int main() {
  using pcl_copydetect::kRequestChannel;
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  static_cast<void>(signal(SIGCHLD, SIG_DFL));
  std::array<char, PATH_MAX> path{};
  for (ssize_t size = 0; (size = recv(kRequestChannel, path.data(), path.size(), 0)) > 0;) {
    const pid_t child = fork();
    if (child == 0) pcl_copydetect::answer(std::string(path.data(), size));
    int status = 1;
    if (child > 0) waitpid(child, &status, 0);
    send(kRequestChannel, &status, sizeof status, MSG_NOSIGNAL);
  }
  _exit(0);  // the libraries' own clean-up only takes time
}
