#include <fmt/format.h>
#include <pcl_copydetect/descriptor_file.h>
#include <pcl_copydetect/files.h>

#include <cstring>

#include "base/input_limits.h"
#include "read/precision.h"

namespace pcl_copydetect {

DescriptorFile::DescriptorFile(const std::vector<Eigen::Vector3d>& points, const std::vector<DescriptorField>& fields,
                               const std::string& comment)
    : points_(points.size()) {
  const bool doubles = needsDoubles({points, {}, {}, ""});
  const std::size_t point_bytes = doubles ? sizeof(Eigen::Vector3d) : sizeof(Eigen::Vector3f);
  std::string names = "x y z", sizes = doubles ? "8 8 8" : "4 4 4", types = "F F F", counts = "1 1 1";
  offsets_ = {point_bytes};
  for (const auto& [name, count] : fields) {
    if (name.empty() || name.find_first_of(" \t\r\n") != std::string::npos || count == 0 || count > kMaxElements)
      throw Error("a descriptor's field needs a name of one word, and a positive count");
    names += " " + name;
    sizes += " 4";
    types += " F";
    counts += fmt::format(" {}", count);
    offsets_.push_back(offsets_.back() + count * sizeof(float));
  }
  const std::size_t row_bytes = offsets_.back();
  if (points.size() > kMaxFileBytes / row_bytes)
    throw Error("the descriptors would take more than the limit of 8 GiB; downsample the cloud");
  bytes_ = fmt::format(
      "# {5}\nVERSION 0.7\nFIELDS {0}\nSIZE {1}\nTYPE {2}\nCOUNT {3}\nWIDTH {4}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\n"
      "POINTS {4}\nDATA binary\n",
      names, sizes, types, counts, points.size(), comment.substr(0, comment.find_first_of("\r\n")));
  header_bytes_ = bytes_.size();
  bytes_.resize(header_bytes_ + points.size() * row_bytes);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Eigen::Vector3f rounded = points[i].cast<float>();
    std::memcpy(&bytes_[header_bytes_ + i * row_bytes],
                doubles ? static_cast<const void*>(points[i].data()) : rounded.data(), point_bytes);
  }
}

void DescriptorFile::set(std::size_t point, std::size_t field, std::span<const float> values) {
  if (point >= points_ || field >= offsets_.size() - 1 || values.size_bytes() != offsets_[field + 1] - offsets_[field])
    throw Error(fmt::format("point {} has no field {} of {} numbers", point, field, values.size()));
  std::memcpy(&bytes_[header_bytes_ + point * offsets_.back() + offsets_[field]], values.data(), values.size_bytes());
}

void DescriptorFile::save(const std::filesystem::path& file) const {
  replaceFile(file, bytes_);
}

}  // namespace pcl_copydetect
