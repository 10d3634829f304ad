#pragma once

#include <bit>
#include <boost/crc.hpp>
#include <cstdint>
#include <ranges>
#include <string>
#include <vector>

// PNG files, written from the specification without any image library.
namespace pcl_copydetect {

struct PngHeader {
  std::uint32_t width, height;
  char bits = 16, colour = 0;
};

inline std::string bigEndian(std::uint32_t number, int bytes = 4) {
  std::string text;
  while (bytes-- > 0) text += static_cast<char>(number >> (8 * bytes));
  return text;
}

/// `samples` are taken as rows of `header.width`, whatever else the header claims.
inline std::string pngOf(const PngHeader& header, const std::vector<std::uint16_t>& samples) {
  std::string data = "\x78\x01";
  std::uint32_t sum = 1, sum_of_sums = 0;  // Adler-32
  for (const auto row : samples | std::views::chunk(header.width)) {
    std::string bytes(1, '\0');
    for (const std::uint16_t sample : row) bytes += bigEndian(sample, 2);
    for (const unsigned char byte : bytes) {
      sum = (sum + byte) % 65521;
      sum_of_sums = (sum_of_sums + sum) % 65521;
    }
    const auto length = static_cast<std::uint16_t>(bytes.size());
    data += '\0' + bigEndian(std::byteswap(length), 2) + bigEndian(~std::byteswap(length), 2) + bytes;
  }
  data += std::string("\1\0\0\xFF\xFF", 5) + bigEndian(sum_of_sums, 2) + bigEndian(sum, 2);
  const auto chunk = [](const std::string& name, const std::string& content) {
    boost::crc_32_type checksum;
    checksum.process_bytes((name + content).data(), name.size() + content.size());
    return bigEndian(content.size()) + name + content + bigEndian(checksum.checksum());
  };
  const std::string form{header.bits, header.colour, 0, 0, 0};
  return "\x89PNG\r\n\x1A\n" + chunk("IHDR", bigEndian(header.width) + bigEndian(header.height) + form) +
         chunk("IDAT", data) + chunk("IEND", "");
}

}  // namespace pcl_copydetect
