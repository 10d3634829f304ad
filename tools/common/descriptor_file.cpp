#include "common/descriptor_file.h"

#include <fmt/format.h>

#include <cstring>

#include "base/input_limits.h"
#include "read/file_bytes.h"

namespace pcl_copydetect::tools {

DescriptorFile::DescriptorFile(const std::vector<DescriptorField>& fields, std::size_t rows) {
  std::string names, sizes, types, counts;
  for (const DescriptorField& field : fields) {
    names += fmt::format(" {}", field.name);
    sizes += " 4";
    types += " F";
    counts += fmt::format(" {}", field.count);
    width_ += field.count;
  }
  if (rows * width_ * sizeof(float) > kMaxFileBytes)
    throw Error("the descriptors would take more than the limit of 8 GiB; downsample the cloud");
  bytes_ = fmt::format(
      "VERSION 0.7\nFIELDS{0}\nSIZE{1}\nTYPE{2}\nCOUNT{3}\nWIDTH {4}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS "
      "{4}\nDATA binary\n",
      names, sizes, types, counts, rows);
  header_ = bytes_.size();
  bytes_.resize(header_ + rows * width_ * sizeof(float));
}

void DescriptorFile::set(std::size_t row, std::size_t first, const float* values, std::size_t count) {
  std::memcpy(&bytes_[header_ + (row * width_ + first) * sizeof(float)], values, count * sizeof(float));
}

void DescriptorFile::save(const std::string& file) const {
  replaceFile(file, bytes_);
}

}  // namespace pcl_copydetect::tools
