#pragma once

#include <pcl_copydetect/geometry.h>

#include <functional>

namespace pcl_copydetect {

/// Runs `read` in a child process. Assimp and OpenCASCADE crash or hang on some damaged files, and one such file must
/// not end a batch; here it gives an Error like any other.
Geometry readInChildProcess(const std::function<Geometry()>& read, std::size_t file_bytes);

}  // namespace pcl_copydetect
