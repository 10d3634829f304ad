#include <unistd.h>

#include "benchmark/timing.h"

int main(int argc, char** argv) {
  benchmark::SetBenchmarkFilter("-Large");
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / ("pcl_copydetect-bench-" + std::to_string(getpid()));
  fs::create_directory(folder);
  fs::current_path(folder);
  benchmark::RunSpecifiedBenchmarks();
  fs::remove_all(folder);
  return 0;
}
