#pragma once

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "support/process.h"

namespace pcl_copydetect {

/// A report taken apart.
struct PageParts {
  explicit PageParts(std::string_view page) {
    namespace iterators = boost::archive::iterators;
    using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
    constexpr std::string_view kStart = "data:image/jpeg;base64,";
    page.remove_prefix(page.find("<body>"));
    for (std::size_t at = 0; (at = page.find(kStart)) != std::string_view::npos;) {
      markup += page.substr(0, at);
      page.remove_prefix(at + kStart.size());
      const std::size_t length = page.find_first_of("=\"");
      std::copy_n(Decoder(page.data()), length * 6 / 8, std::back_inserter(jpegs.emplace_back()));
      page.remove_prefix(length);
    }
    markup += page;
    for (bool in_tag = false; const char letter : markup) {
      if (!in_tag && letter != '<') text += letter;
      in_tag = letter == '<' || (in_tag && letter != '>');
    }
  }

  std::vector<std::string> jpegs;
  /// The body without its pictures, and that without its tags.
  std::string markup, text;
};

}  // namespace pcl_copydetect
