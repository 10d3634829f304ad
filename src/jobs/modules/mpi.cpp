#include <mpi.h>

#include <cstdint>
#include <cstdlib>
#include <exception>

#include "jobs/mpi.h"

namespace pcl_copydetect {
namespace {

class MpiCluster : public Cluster {
 public:
  MpiCluster() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiCluster(const MpiCluster&) = delete;
  MpiCluster& operator=(const MpiCluster&) = delete;

  ~MpiCluster() override {
    if (std::uncaught_exceptions() == 0) {
      MPI_Finalize();
      return;
    }
    // The other ranks would wait for this one for ever. They are ended once it has given its message.
    static_cast<void>(std::atexit([] { MPI_Abort(MPI_COMM_WORLD, 1); }));
  }

  std::size_t rank() const override { return rank_; }
  std::size_t size() const override { return size_; }

  std::vector<std::string> exchange(std::string own) override {
    std::vector<std::uint64_t> sizes(size_);
    const std::uint64_t own_size = own.size();
    MPI_Allgather(&own_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    std::vector<std::string> all(size_);
    all[rank_] = std::move(own);
    for (int from = 0; from < size_; ++from) {
      all[from].resize(sizes[from]);
      constexpr std::uint64_t kPiece = 1U << 30U;  // MPI counts in ints
      for (std::uint64_t at = 0; at < sizes[from]; at += kPiece) {
        MPI_Bcast(&all[from][at], static_cast<int>(std::min(kPiece, sizes[from] - at)), MPI_BYTE, from, MPI_COMM_WORLD);
      }
    }
    return all;
  }

 private:
  int rank_ = 0, size_ = 1;
};

}  // namespace
}  // namespace pcl_copydetect

pcl_copydetect::Cluster* pclCopydetectJoinMpi() {
  return new pcl_copydetect::MpiCluster();
}
