#include "report/html.h"

#include <openssl/evp.h>
#include <pcl_copydetect/names.h>

#include "base/parallel.h"

namespace pcl_copydetect::reports {

std::string inMarkup(std::string_view text) {
  std::string markup;
  for (const char letter : escaped(text, Escape::kControlsToo)) {
    switch (letter) {
      case '&':
        markup += "&amp;";
        break;
      case '<':
        markup += "&lt;";
        break;
      case '>':
        markup += "&gt;";
        break;
      case '"':
        markup += "&quot;";
        break;
      default:
        markup += letter;
    }
  }
  return markup;
}

std::string base64(std::string_view bytes) {
  std::string text(4 * chunkCount(bytes.size(), 3) + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
  return text;
}

}  // namespace pcl_copydetect::reports
