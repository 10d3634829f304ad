#pragma once

#include <pcl_copydetect/cluster.h>
#include <pcl_copydetect/compare.h>
#include <pcl_copydetect/files.h>
#include <pcl_copydetect/json.h>
#include <pcl_copydetect/progress.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// Grouping the duplicates among many files or shapes. In the target pcl_copydetect::io.
namespace [[gnu::visibility("default")]] pcl_copydetect {

/// How alike two duplicates are, the most alike first.
enum class Level {
  kBytes,     ///< the files are identical
  kGeometry,  ///< the same surface everywhere, at the same size and hand, though perhaps moved or in another format
  kVariant,   ///< a whole copy, but scaled, mirrored, remeshed, noised or slightly changed
  kRelated,   ///< a modified, cut, supported or deformed version
};

/// "bytes", "geometry", "variant" or "related".
std::string_view toString(Level level);
/// The reverse. Throws Error for any other word.
Level levelNamed(std::string_view name);

/// One file or shape of a group.
struct GroupMember {
  /// Its path as it was found, or the shape's name.
  std::string file;
  /// Its absolute path. Empty for a shape in memory.
  std::string path{};
  /// In bytes. 0 for a shape in memory.
  std::uint64_t size = 0;
  /// When the file, or the archive that holds it, last changed. Nothing for a shape in memory.
  std::optional<std::chrono::sys_seconds> modified{};
  /// As in Geometry. For a shape in memory, of its points and triangles.
  std::string sha256{};
  /// It is of the set `against`.
  bool against = false;
  /// Members of a group have the same number, from 1, if they are `geometry` or `bytes` to each other.
  std::size_t geometry_set = 0;
  /// From its coordinates to those of the first member with that number.
  Eigen::Affine3d placement = Eigen::Affine3d::Identity();
  /// Whether the plan keeps it.
  bool keep = true;
  /// If not, the `file` of the member that is kept in its place.
  std::string replaced_by{};
  /// Why it is kept or not, in words.
  std::string reason{};
};

/// A member's match against its group's first.
struct DuplicateMatch : Match {
  Level level = Level::kVariant;
};

struct DuplicateGroup {
  /// At least two, in the order of their `geometry_set`. The first is the one most like the others, and not
  /// necessarily the original.
  std::vector<GroupMember> members;
  /// Of each further member against the first: `matches[i]` is that of `members[i + 1]`.
  std::vector<DuplicateMatch> matches;

  /// The loosest level of its matches.
  Level level() const;
  /// The bytes of the members that the plan does not keep.
  std::uint64_t saving() const;
};

/// A shape in memory. Names need not be paths, but must differ.
struct NamedShape {
  std::string name;
  Geometry geometry;
};

/// `Input` is a path or a NamedShape.
template <typename Input>
struct BasicDedupOptions {
  /// If there are any, only groups with members of both sets are given, and the plan keeps all of this set.
  std::vector<Input> against{};
  /// The loosest level that joins a group.
  Level level = Level::kVariant;
  /// The same as the level kRelated. With a level below kVariant, the call throws Error.
  bool related = false;
  /// For paths only. They are indexed into this catalogue first, so that a repeat need not read them all again.
  std::filesystem::path catalogue{};
  /// For paths only, as in FindOptions.
  std::string format{};
  /// Called for each stage in turn, so `done` starts again from 0. It can cancel the call.
  Progress progress{};
  /// Told of each input that cannot be used, and the job goes on. Without it, the first such input throws Error.
  Complaint complain{};
  /// Told of each file that links put in both sets. It is a leak, though not a duplicate.
  std::function<void(const std::string& path, const std::string& other)> on_linked{};
  /// The processes that share the job, if there are several. Each makes the same call, and all get the groups.
  Cluster* cluster = &Cluster::alone();
};

using DedupOptions = BasicDedupOptions<std::string>;
using ShapeDedupOptions = BasicDedupOptions<NamedShape>;

/// Groups the duplicates among files, and all that is in folders and archives. Nothing is changed or deleted.
std::vector<DuplicateGroup> dedup(const std::vector<std::string>& paths, const DedupOptions& options = {});
inline std::vector<DuplicateGroup> dedup(std::initializer_list<std::string> paths, const DedupOptions& options = {}) {
  return dedup(std::vector(paths), options);
}

/// The same for shapes in memory. The level kBytes then means identical points and triangles, in the same order.
std::vector<DuplicateGroup> dedup(const std::vector<NamedShape>& shapes, const ShapeDedupOptions& options = {});

/// A line of `dedup --json`: `files`, `level`, `saving`, `members`, and `matches`, each with its `level`.
Json toJson(const DuplicateGroup& group);

/// What `dedup --plan` writes: the `rule`, the `saving`, and `sets`, each with the files to `keep` and to `drop`.
Json planOf(const std::vector<DuplicateGroup>& groups);

}  // namespace pcl_copydetect
