#include <pcl_copydetect/error.h>
#include <pcl_copydetect/names.h>
#include <sys/stat.h>

#include <ranges>
#include <set>

#include "jobs/dedup_job.h"
#include "read/archives.h"
#include "read/extras.h"
#include "read/references.h"

namespace pcl_copydetect {
namespace {

namespace fs = std::filesystem;

/// The files that symbolic links in the job's folders lead to. A search for models lists each file only once.
std::set<fs::path> linkTargetsUnder(const std::vector<std::string>& roots) {
  std::set<fs::path> targets, folders;
  std::error_code error;
  for (std::vector<fs::path> open(roots.begin(), roots.end()); !open.empty();) {
    const fs::path path = std::move(open.back());
    open.pop_back();
    const fs::path real = fs::canonical(path, error);
    if (fs::is_symlink(path, error)) targets.insert(real);
    if (!fs::is_directory(real, error) || !folders.insert(real).second) continue;
    for (fs::directory_iterator entry(real, error), end; !error && entry != end; entry.increment(error)) {
      std::error_code ignored;
      if (entry->is_symlink(ignored) || entry->is_directory(ignored)) open.push_back(entry->path());
    }
  }
  return targets;
}

/// What else in the job needs a file to stay where it is.
class Dependants {
 public:
  explicit Dependants(const DedupJob& job) : job_(job), link_targets_(linkTargetsUnder(job.roots)) {}

  bool haveLinkTo(const fs::path& file) const { return link_targets_.contains(file); }

  bool mayTakePartFrom(const fs::path& file) {
    if (!isStepFile(file)) return false;
    if (!assemblies_) findAssemblies();
    return std::ranges::any_of(*assemblies_, [&](const fs::path& assembly) {
      return assembly != file && *file.lexically_relative(assembly.parent_path()).begin() != "..";
    });
  }

 private:
  void findAssemblies() {
    assemblies_.emplace();
    for (const DedupInput& input : job_.inputs) {
      const std::string& path = input.file.path;
      try {
        if (!isStepFile(path) || containerOf(path) != path || !mayTakeParts(path)) continue;
      } catch (const Error&) {  // then it may
      }
      assemblies_->emplace_back(modelNameOf(path));
    }
  }

  const DedupJob& job_;
  std::set<fs::path> link_targets_;
  std::optional<std::vector<fs::path>> assemblies_;
};

struct Contender : PlannedMember {
  /// Whether other files may go because this one stays.
  bool can_stand_in = true;
  std::string extras{}, references{};

  bool isPinned() const { return !member->reason.empty(); }

  void exclude(std::string reason) {
    member->reason = std::move(reason);
    can_stand_in = false;
  }

  bool standsInFor(const Contender& other) const {
    if (other.extras.empty()) return solid || !other.solid;
    return member->sha256 == other.member->sha256 && references == other.references;
  }

  /// The least is kept first.
  auto rank() const {
    return std::tuple(!member->against, !isPinned(), extras.empty(), !solid, member->modified, member->path.size(),
                      std::string_view(member->path));
  }
};

/// 0 if the archive can no longer be read, which must not cost the whole job.
std::uint64_t sizeInArchive(const fs::path& member) try {
  return fs::file_size(Located(member).file);
} catch (const std::runtime_error&) {
  return 0;
}

/// Fills in its size and date, and a reason if it must stay whatever it holds.
void examine(Contender& contender, Dependants& dependants) {
  GroupMember& member = *contender.member;
  if (member.against) member.reason = "it is of the set that the others are held against";
  if (member.path.empty()) return;
  const fs::path container = containerOf(member.path);
  struct stat facts{};
  std::error_code error;
  if (stat(container.c_str(), &facts) != 0) return contender.exclude("it is no longer there");
  member.size = facts.st_size;
  member.modified = std::chrono::sys_seconds(std::chrono::seconds(facts.st_mtime));
  if (container != member.path) {
    member.size = sizeInArchive(member.path);
    return contender.exclude("it is in an archive");
  }
  if (fs::is_symlink(container, error)) return contender.exclude("it is a symbolic link");
  // A program that took such a name at its word would find another file.
  if (escaped(member.path, Escape::kInvalidUtf8) != member.path)
    return contender.exclude("its name cannot be written as it is");
  if (facts.st_nlink > 1) member.reason = "it has further hard links";
  if (dependants.haveLinkTo(container)) member.reason = "a symbolic link leads to it";
  if (dependants.mayTakePartFrom(container)) member.reason = "a STEP assembly may take it as a part";
}

void lookInto(const std::vector<Contender*>& contenders, const DedupJob& job) {
  const std::vector<std::string> contents = job.share(contenders.size(), [&](std::size_t i) {
    const std::string& path = contenders[i]->member->path;
    return withName(path, [&] {
      const std::string extras = extrasOf(path, job.format);
      return toBytes(extras, extras.empty() ? "" : digestOfReferences(path, job.format));
    });
  });
  for (const auto& [contender, bytes] : std::views::zip(contenders, contents)) {
    if (bytes.empty()) {
      contender->exclude("it could not be read again");
    } else {
      ByteReader{bytes}(contender->extras, contender->references);
    }
  }
}

std::string reasonToKeep(const Contender& own, const std::vector<const Contender*>& kept, bool has_twin) {
  if (!own.extras.empty()) {
    const auto has_its_bytes = [&](const Contender* other) { return other->member->sha256 == own.member->sha256; };
    return std::ranges::any_of(kept, has_its_bytes) ? "the files that it refers to may differ"
                                                    : "it holds " + own.extras;
  }
  if (!has_twin) return "no other file can take its place";
  return kept.empty() ? "it comes first by the rule" : "it is closed and faces outward, unlike the others that stay";
}

void choose(std::vector<Contender>& set) {
  std::ranges::stable_sort(set, {}, &Contender::rank);
  const bool has_twins = std::ranges::count_if(set, &Contender::can_stand_in) > 1;
  std::vector<const Contender*> kept;
  for (const Contender& own : set) {
    GroupMember& member = *own.member;
    const auto other = std::ranges::find_if(kept, [&](const Contender* one) { return one->standsInFor(own); });
    if (own.isPinned() || other == kept.end()) {
      if (!own.isPinned()) member.reason = reasonToKeep(own, kept, has_twins);
      if (own.can_stand_in) kept.push_back(&own);
      continue;
    }
    member.keep = false;
    member.replaced_by = (*other)->member->file;
    member.reason = member.sha256 == (*other)->member->sha256
                        ? "the file that stays has the same bytes"
                        : "it holds only a surface, which the file that stays has too";
  }
}

}  // namespace

void plan(const std::vector<std::vector<PlannedMember>>& sets, const DedupJob& job) {
  if (sets.empty()) return;
  Dependants dependants(job);
  std::vector<std::vector<Contender>> all(sets.size());
  std::vector<Contender*> files;
  for (auto&& [set, contenders] : std::views::zip(sets, all)) {
    for (const PlannedMember& member : set) examine(contenders.emplace_back(member), dependants);
    for (Contender& contender : contenders) {
      if (set.size() > 1 && contender.can_stand_in && !contender.member->path.empty()) files.push_back(&contender);
    }
  }
  lookInto(files, job);
  std::ranges::for_each(all, choose);
}

}  // namespace pcl_copydetect
