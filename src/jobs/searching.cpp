#include "jobs/searching.h"

#include <pcl_copydetect/batch.h>
#include "catalogue/search.h"
#include "jobs/sharing.h"

namespace pcl_copydetect {
namespace {

struct Answer {
  bool searched = false;
  std::string failure;
  std::vector<FoundHit> hits;
};

/// Shards are searched by their ranks; a single file's queries are shared out instead.
Answer answerHere(std::vector<Shards>& catalogues, bool own_query, const FoundFile& query, std::size_t top) {
  Answer answer;
  std::unique_ptr<Assembly> shape;
  try {
    for (Shards& shards : catalogues) {
      if (shards.isSingleFile() && !own_query) continue;
      for (Catalogue* catalogue : shards.own()) {
        if (!shape) shape = readShape(query.path);
        const std::vector<FoundHit> hits = search(storeOf(*catalogue), *shape, top);
        answer.hits.insert(answer.hits.end(), hits.begin(), hits.end());
        answer.searched = true;
      }
    }
  } catch (const Error& error) {
    if (shape || !query.doubtful) answer.failure = error.what();
  }
  return answer;
}

void gather(Cluster& cluster, std::vector<Answer>& answers) {
  ByteWriter writer;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const Answer answer = std::exchange(answers[i], {});
    writer(i, answer.searched, answer.failure, answer.hits.size());
    for (const FoundHit& hit : answer.hits) {
      streamMatch(writer, hit);
      writer(hit.model, hit.model_sha256, hit.covered);
    }
  }
  readAll(cluster, std::move(writer), [&](ByteReader& reader) {
    std::size_t i = 0, count = 0;
    Answer part;
    reader(i, part.searched, part.failure, count);
    answers[i].searched |= part.searched;
    if (!part.failure.empty()) answers[i].failure = part.failure;
    for (; count > 0; --count) {
      FoundHit& hit = answers[i].hits.emplace_back();
      streamMatch(reader, hit);
      reader(hit.model, hit.model_sha256, hit.covered);
    }
  });
}

}  // namespace

void searchFiles(std::vector<Shards>& catalogues, Cluster& cluster, const std::vector<FoundFile>& queries,
                 std::size_t top, const SearchResult& deliver, const Complaint& complain, const Progress& progress) {
  const auto work = [&](std::size_t i) { return answerHere(catalogues, cluster.owns(i), queries[i], top); };
  const auto finish = [&](std::size_t i, Answer answer) {
    const std::size_t cut_off = keepBest(answer.hits, top);
    if (!answer.failure.empty()) return complain(answer.failure);
    if (answer.searched) deliver(queries[i].path, {answer.hits.begin(), answer.hits.end()}, cut_off);
  };
  if (cluster.size() == 1) return runBatch(queries.size(), work, finish, complain, progress);
  const std::size_t round = 128 * cluster.size();
  for (std::size_t first = 0; first < queries.size(); first += round) {
    std::vector<Answer> answers(std::min(round, queries.size() - first));
    parallelFor(answers.size(), [&](std::size_t i) { answers[i] = work(first + i); });
    gather(cluster, answers);
    if (!cluster.leads()) continue;
    for (std::size_t i = 0; i < answers.size(); ++i) finish(first + i, std::move(answers[i]));
    if (progress) progress(first + answers.size(), queries.size());
  }
}

}  // namespace pcl_copydetect
