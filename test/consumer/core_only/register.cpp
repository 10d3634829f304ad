#include <pcl_copydetect/cpd.h>

int main() {
  const std::vector<Eigen::Vector3d> source{{0, 0, 0}, {4, 0, 0}, {0, 5, 0}, {0, 0, 6}, {3, 2, 1}};
  std::vector<Eigen::Vector3d> target = source;
  for (Eigen::Vector3d& point : target) point *= 2;
  return std::abs(pcl_copydetect::alignByCpd(source, target).scale - 2) < 1e-3 ? 0 : 1;
}
