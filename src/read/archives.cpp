#include "read/archives.h"

#include <list>

#include "base/parallel.h"
#include "read/file_bytes.h"
#include "read/file_kinds.h"
#include "read/module.h"

namespace pcl_copydetect {

namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string name = fs::temp_directory_path(error) / "pcl_copydetect-archive-XXXXXX";
  if (error || mkdtemp(name.data()) == nullptr) throw Error("there is no temporary folder to unpack it in; set TMPDIR");
  folder = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(folder, ignored);
}

std::shared_ptr<const UnpackedArchive> unpacked(const fs::path& archive) {
  struct Entry {
    std::string key;
    Lazy<std::shared_ptr<const UnpackedArchive>> content;
    std::uint64_t bytes = 0;
  };
  constexpr std::uint64_t kMostHeldBytes = 2ULL << 30U, kBytesPerFile = 4096;
  static std::mutex mutex;
  static std::list<std::shared_ptr<Entry>> recent;
  const std::string key = fs::absolute(archive).string() + '\n' + stampOf(archive);

  std::unique_lock<std::mutex> lock(mutex);
  auto place = std::find_if(recent.begin(), recent.end(), [&](const auto& entry) { return entry->key == key; });
  if (place == recent.end()) (*(place = recent.insert(place, std::make_shared<Entry>())))->key = key;
  recent.splice(recent.begin(), recent, place);
  const std::shared_ptr<Entry> entry = recent.front();
  lock.unlock();
  std::shared_ptr<const UnpackedArchive> content = entry->content.get([&] {
    auto made = std::make_shared<UnpackedArchive>();
    loadFromModule<decltype(pclCopydetectUnpack)>("archive", "pclCopydetectUnpack",
                                                  "this build cannot read archives; unpack it first")(archive, *made);
    return made;
  });
  lock.lock();
  entry->bytes = content->bytes + kBytesPerFile * content->members;
  std::uint64_t held = 0;
  recent.remove_if([&](const auto& other) {
    return (held += other->bytes + kBytesPerFile * 256) > kMostHeldBytes && other != entry;
  });
  return content;
}

fs::path containerOf(const fs::path& path) {
  std::error_code ignored;
  fs::path container = path;
  while (container.has_relative_path() && !fs::exists(container, ignored)) container = container.parent_path();
  return fs::is_regular_file(container, ignored) ? container : path;
}

Located::Located(const fs::path& path) : file(path) {
  const fs::path container = containerOf(path);
  if (container == path || kindOf(container) != FileKind::kArchive) return;
  const fs::path member = path.lexically_relative(container).lexically_normal();
  if (*member.begin() == "..") return;
  archive = unpacked(container);
  file = archive->folder / member;
}

}  // namespace pcl_copydetect
