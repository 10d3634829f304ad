#include <pcl_copydetect/batch.h>
#include <pcl_copydetect/error.h>
#include <pcl_copydetect/io.h>

#include <map>
#include <set>

#include "jobs/dedup_job.h"
#include "jobs/files.h"
#include "jobs/sharing.h"
#include "read/sha256.h"

namespace pcl_copydetect {
namespace {

template <typename Input>
DedupJob jobOf(const BasicDedupOptions<Input>& options) {
  if (options.related && options.level < Level::kVariant)
    throw Error(fmt::format("related files cannot be grouped at the level {}", toString(options.level)));
  return {.inputs = {},
          .roots = {},
          .has_two_sets = !options.against.empty(),
          .level = options.related ? Level::kRelated : options.level,
          .catalogue = options.catalogue,
          .format = options.format,
          .cluster = *options.cluster,
          .complain = options.complain ? options.complain : [](const std::string& message) { throw Error(message); },
          .progress = options.progress};
}

/// What all ranks would say alike, only the first says.
std::vector<FoundFile> filesUnder(const std::vector<std::string>& paths, const DedupJob& job) {
  std::vector<std::string> complaints;
  std::vector<FoundFile> files =
      findFiles(paths, [&](const std::string& message) { complaints.push_back(message); }, {.format = job.format});
  if (files.empty()) complaints.emplace_back("no 3D files were found");
  if (job.cluster.leads()) std::ranges::for_each(complaints, job.complain);
  return files;
}

}  // namespace

Geometry DedupInput::load() const {
  if (shape == nullptr) return readFound(file);
  Geometry geometry = withName(file.path, [&] { return cleaned(*shape); });
  geometry.sha256 = Sha256().add(toBytes(shape->points, shape->triangles, shape->loose_points)).hex();
  return geometry;
}

std::vector<std::string> DedupJob::share(std::size_t count, const std::function<std::string(std::size_t)>& work,
                                         std::size_t run) const {
  std::vector<std::size_t> own;
  for (std::size_t i = 0; i < count; ++i) {
    if (cluster.owns(i / run)) own.push_back(i);
  }
  ByteWriter writer;
  runBatch(
      own.size(), [&](std::size_t i) { return work(own[i]); },
      [&](std::size_t i, const std::string& result) { writer(own[i], result); }, complain, progress);
  return gathered(cluster, std::move(writer), count);
}

std::vector<std::string> gathered(Cluster& cluster, ByteWriter&& writer, std::size_t count) {
  std::vector<std::string> results(count);
  readAll(cluster, std::move(writer), [&](ByteReader& reader) {
    std::size_t i = 0;
    reader(i);
    reader(results[i]);
  });
  return results;
}

std::vector<DuplicateGroup> dedup(const std::vector<std::string>& paths, const DedupOptions& options) {
  DedupJob job = jobOf(options);
  job.roots = paths;
  job.roots.append_range(options.against);
  const std::vector<FoundFile> files = filesUnder(paths, job);
  const std::vector<FoundFile> others = job.has_two_sets ? filesUnder(options.against, job) : std::vector<FoundFile>();
  // A file that is in both sets, as when one folder is inside the other, belongs to the smaller.
  const bool others_first = others.size() <= files.size();
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::string> seen;
  for (const bool against : {others_first, !others_first}) {
    for (const FoundFile& file : against ? others : files) {
      const auto [earlier, is_new] = seen.try_emplace(identityOf(file.path), file.path);
      if (is_new) {
        job.inputs.push_back({.file = file, .against = against});
      } else if (options.on_linked && modelNameOf(file.path) != modelNameOf(earlier->second)) {
        options.on_linked(earlier->second, file.path);
      }
    }
  }
  return findGroups(job);
}

std::vector<DuplicateGroup> dedup(const std::vector<NamedShape>& shapes, const ShapeDedupOptions& options) {
  if (!options.catalogue.empty()) throw Error("a catalogue is of use only for files, not for shapes in memory");
  DedupJob job = jobOf(options);
  std::set<std::string_view> names;
  for (const bool against : {true, false}) {
    for (const NamedShape& shape : against ? options.against : shapes) {
      if (!names.insert(shape.name).second) throw Error(fmt::format("two shapes are named {}", shape.name));
      job.inputs.push_back({.file = {shape.name}, .shape = &shape.geometry, .against = against});
    }
  }
  return findGroups(job);
}

}  // namespace pcl_copydetect
