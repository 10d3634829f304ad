#include "jobs/mpi.h"

#include <algorithm>
#include <cstdlib>

#include "read/module.h"

namespace pcl_copydetect {

Cluster& Cluster::alone() {
  static Cluster process;
  return process;
}

std::unique_ptr<Cluster> Cluster::join() {
  const auto number = [](const char* name) {
    const char* value = std::getenv(name);  // nothing here sets variables
    return value == nullptr ? 0 : std::strtol(value, nullptr, 10);
  };
  // Slurm's count is also inherited by plain commands in a job's scripts, which have no MPI to join.
  const bool has_pmi = std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr;
  const long ranks =
      std::max({number("OMPI_COMM_WORLD_SIZE"), number("PMI_SIZE"), has_pmi ? number("SLURM_STEP_NUM_TASKS") : 0});
  if (ranks < 2) return std::make_unique<Cluster>();
  auto* const join = loadFromModule<decltype(pclCopydetectJoinMpi)>(
      "mpi", "pclCopydetectJoinMpi", "this build cannot run on several ranks; build it with -DPCL_COPYDETECT_MPI=ON");
  std::unique_ptr<Cluster> cluster(join());
  if (static_cast<long>(cluster->size()) != ranks) {
    throw Error("MPI does not see the other tasks; with Slurm, start them with `srun --mpi=pmix`");
  }
  return cluster;
}

}  // namespace pcl_copydetect
