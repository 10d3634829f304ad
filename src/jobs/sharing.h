#pragma once

#include <pcl_copydetect/catalogue.h>
#include <pcl_copydetect/cluster.h>

#include "base/bytes.h"

// Results on their way between ranks.
namespace pcl_copydetect {

template <typename Stream, typename MaybeConstMatch>
void streamMatch(Stream&& stream, MaybeConstMatch& m) {
  stream(m.verdict, m.score, m.query_coverage, m.model_coverage, m.residual, m.tolerance, m.scale, m.stretch,
         m.mirrored, m.transform, m.identical_files, m.same_triangles, m.moved, m.reason, m.relation, m.chance,
         m.deformed, m.deformations, m.landmarks, m.modified);
  std::size_t count = m.regions.size();
  stream(count);
  if constexpr (!std::is_const_v<MaybeConstMatch>) m.regions.resize(count);
  for (auto& region : m.regions)
    stream(region.transform, region.query_coverage, region.model_coverage, region.query_part, region.model_part);
}

/// Exchanges what each rank has written, and calls read(reader) until all of it has been read.
template <typename Read>
void readAll(Cluster& cluster, ByteWriter&& own, const Read& read) {
  for (const std::string& bytes : cluster.exchange(std::move(own.bytes))) {
    for (ByteReader reader(bytes); !reader.atEnd();) read(reader);
  }
}

}  // namespace pcl_copydetect
