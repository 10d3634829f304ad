#pragma once

#include <string>
#include <vector>

namespace pcl_copydetect::tools {

struct DescriptorField {
  const char* name;
  std::size_t count;
};

/// A binary PCD file of float fields, filled row by row from any thread.
class DescriptorFile {
 public:
  DescriptorFile(const std::vector<DescriptorField>& fields, std::size_t rows);

  void set(std::size_t row, std::size_t first, const float* values, std::size_t count);
  void save(const std::string& file) const;

 private:
  std::string bytes_;
  std::size_t header_ = 0, width_ = 0;
};

}  // namespace pcl_copydetect::tools
