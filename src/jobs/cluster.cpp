#include "jobs/cluster.h"

#include <algorithm>
#include <cstdlib>

#include "read/module.h"

namespace pcl_copydetect {

std::unique_ptr<Cluster> Cluster::join() {
  const auto number = [](const char* name) {
    const char* value = std::getenv(name);  // nothing here sets variables
    return value == nullptr ? 0 : std::strtol(value, nullptr, 10);
  };
  const long ranks = std::max({number("OMPI_COMM_WORLD_SIZE"), number("PMI_SIZE"), number("SLURM_STEP_NUM_TASKS")});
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
