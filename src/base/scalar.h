#pragma once

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>
#include <cstdint>
#include <cstring>

namespace pcl_copydetect {

/// The type of a number in a binary file.
struct ScalarType {
  char kind = 'F';  ///< F, I or U, as in PCD
  std::size_t size = 0;
  bool big_endian = false;

  bool valid() const {
    return (kind == 'F' || kind == 'I' || kind == 'U') &&
           (size == 4 || size == 8 || (kind != 'F' && (size == 1 || size == 2)));
  }

  double load(const char* at) const {
    if (kind == 'F') return size == 4 ? loadAs<float>(at) : loadAs<double>(at);
    if (size == 4) return kind == 'I' ? loadAs<std::int32_t>(at) : loadAs<std::uint32_t>(at);
    if (size == 1) return kind == 'I' ? loadAs<std::int8_t>(at) : loadAs<std::uint8_t>(at);
    if (size == 2) return kind == 'I' ? loadAs<std::int16_t>(at) : loadAs<std::uint16_t>(at);
    return kind == 'I' ? loadAs<std::int64_t>(at) : loadAs<std::uint64_t>(at);
  }

 private:
  template <typename Number>
  double loadAs(const char* at) const {
    using boost::endian::endian_load, boost::endian::order;
    const auto* bytes = reinterpret_cast<const unsigned char*>(at);
    return static_cast<double>(big_endian ? endian_load<Number, sizeof(Number), order::big>(bytes)
                                          : endian_load<Number, sizeof(Number), order::little>(bytes));
  }
};

}  // namespace pcl_copydetect
