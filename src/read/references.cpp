#include "read/references.h"

#include <pcl_copydetect/error.h>

#include <nlohmann/json.hpp>

#include "base/scalar.h"
#include "read/file_bytes.h"
#include "read/file_kinds.h"
#include "read/sha256.h"
#include "read/text.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

bool containsAny(std::string_view bytes, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks, [&](std::string_view mark) { return bytes.contains(mark); });
}

class References {
 public:
  explicit References(const fs::path& file) : folder_(fs::canonical(fs::absolute(file).parent_path())) {}

  std::string digest() { return (all_found_ ? sum_ : sum_.add(folder_.string())).hex(); }

  void addUnknown() { all_found_ = false; }

  void addFromObj(std::string_view text) {
    for (TextCursor cursor(text); cursor.seekWord(); cursor.skipLine()) {
      if (!std::ranges::contains(std::array<std::string_view, 3>{"mtllib", "maplib", "call"}, cursor.word())) continue;
      // Blanks may be within one name, or between several.
      const std::string_view names = cursor.phrase();
      if (addLibrary(names)) continue;
      for (TextCursor each(names); each.seekWord();) all_found_ &= addLibrary(each.word());
    }
  }

  void addFromPly(std::string_view text) {
    for (TextCursor cursor(text.substr(0, text.find("end_header"))); cursor.seekWord(); cursor.skipLine()) {
      if (cursor.word() == "comment" && cursor.word() == "TextureFile") all_found_ &= add(cursor.phrase()).has_value();
    }
  }

  void addFromGltf(std::string_view bytes) {
    constexpr std::size_t kJsonChunk = 20;
    if (bytes.starts_with("glTF") && bytes.size() > kJsonChunk)
      bytes = bytes.substr(kJsonChunk, static_cast<std::size_t>(ScalarType{'U', 4}.load(&bytes[12])));
    const nlohmann::json scene = nlohmann::json::parse(bytes, nullptr, false);
    if (scene.is_discarded()) return addUnknown();
    // Extensions may have URIs anywhere.
    for (std::vector<const nlohmann::json*> open{&scene}; !open.empty();) {
      const nlohmann::json& node = *open.back();
      open.pop_back();
      for (const nlohmann::json& child : node) {
        if (child.is_structured()) open.push_back(&child);
      }
      const auto uri = node.find("uri");
      if (uri == node.end() || !uri->is_string()) continue;
      const auto& name = uri->get_ref<const std::string&>();
      if (!name.starts_with("data:")) all_found_ &= !name.contains('%') && add(name).has_value();
    }
  }

 private:
  /// Only what lies in the folder or below is read, since the names are the uploader's.
  std::optional<FileBytes> add(std::string_view name, const fs::path& from = {}) {
    const fs::path path = from / pathOf(name);
    if (path.is_absolute() || std::ranges::contains(path, fs::path(".."))) return std::nullopt;
    try {
      FileBytes bytes(folder_ / path);
      sum_.add(path.string()).add(Sha256().add(bytes.view()).hex());
      return bytes;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  static fs::path pathOf(std::string_view name) {
    std::string path(name);
    std::ranges::replace(path, '\\', '/');
    return path;
  }

  /// An MTL file, and the pictures that it names.
  bool addLibrary(std::string_view name) {
    const std::optional<FileBytes> library = add(name);
    if (!library) return false;
    std::string storage;
    for (TextCursor cursor(asUtf8(library->view(), storage)); cursor.seekWord(); cursor.skipLine()) {
      if (cursor.word() == "newmtl") continue;
      const std::string_view values = cursor.phrase();
      if (values.empty() || !numbersIn(values).empty()) continue;
      // Options come first, so any word may begin the name. Programs look for it from either file.
      bool found = false;
      for (TextCursor rest(values); rest.seekWord(); rest.word()) {
        found |= add(rest.rest()).has_value();
        if (pathOf(name).has_parent_path()) found |= add(rest.rest(), pathOf(name).parent_path()).has_value();
      }
      all_found_ &= found;
    }
    return true;
  }

  fs::path folder_;
  Sha256 sum_;
  bool all_found_ = true;
};

}  // namespace

std::string digestOfReferences(const fs::path& file, const std::string& format) {
  const std::string extension = extensionToReadBy(file, format);
  const FileBytes bytes(file);
  std::string storage;
  const std::string_view text = asUtf8(bytes.view(), storage);
  References references(file);
  if (extension == "obj") references.addFromObj(text);
  if (extension == "ply") references.addFromPly(text);
  if (extension == "gltf" || extension == "glb") references.addFromGltf(text);
  if ((extension == "dae" && containsAny(text, {"init_from", ".dae#", ".DAE#"})) ||
      (extension == "fbx" && containsAny(text, {"RelativeFilename"})) || (isStepFile(file) && mayTakeParts(file)))
    references.addUnknown();
  return references.digest();
}

bool isStepFile(const fs::path& file) {
  return extensionOf(file) == "step" || extensionOf(file) == "stp";
}

bool mayTakeParts(const fs::path& step_file) {
  return containsAny(FileBytes(step_file).view(),
                     {"DOCUMENT_FILE", "DOCUMENT_REFERENCE", "ASSOCIATED_DOCUMENTS", "EXTERNAL_IDENTIFICATION"});
}

}  // namespace pcl_copydetect
