#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

// In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// An array of floats that each point has. PCL loads it into the member that is registered under its name.
struct DescriptorField {
  std::string name;
  std::size_t count = 0;
};

/// A binary PCD file of points and their descriptors. It is filled in place, so that gigabytes are held only once.
/// Failures throw Error.
class DescriptorFile {
 public:
  /// All descriptors start as zeros. The first line of `comment` goes into the header.
  DescriptorFile(const std::vector<Eigen::Vector3d>& points, const std::vector<DescriptorField>& fields,
                 const std::string& comment = "");

  /// Sets all of one field of one point, each by its index. Several threads may set different points.
  void set(std::size_t point, std::size_t field, std::span<const float> values);
  /// An existing file is replaced only once the new one is complete.
  void save(const std::filesystem::path& file) const;

 private:
  std::string bytes_;
  std::size_t points_ = 0, header_bytes_ = 0;
  /// Where each field starts in a row, and last the row's size.
  std::vector<std::size_t> offsets_;
};

}  // namespace pcl_copydetect
