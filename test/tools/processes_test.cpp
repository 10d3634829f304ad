#include <pcl_copydetect/catalogue.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "support/process.h"

namespace pcl_copydetect {
namespace {

using Processes = InFolder;
constexpr std::size_t kModels = 120;

/// Every model that is listed can be found by a part of it, for which its shape and its indexes must all be there.
void expectOnlyWholeModels(const std::string& file) {
  const Catalogue catalogue(file);
  const std::vector<CatalogueEntry> entries = catalogue.list();
  for (std::size_t i = 0; i < entries.size(); i += 1 + entries.size() / 12) {
    const std::vector<Hit> hits = catalogue.search(attacked(readGeometry(entries[i].name), {"crop-15"}));
    ASSERT_FALSE(hits.empty()) << entries[i].name;
    EXPECT_EQ(hits[0].model, entries[i].name);
  }
}

void expectTheSameCommandFinishes() {
  const std::size_t before = Catalogue("a.db").size();
  const nlohmann::json counts = run("index a.db models --json").lines().at(0);
  EXPECT_EQ(counts["unchanged"], before);
  EXPECT_EQ(counts["added"], kModels - before);
  expectOnlyWholeModels("a.db");
}

TEST_F(Processes, AKilledIndexLosesNothing) {
  saveModels("models", kModels);
  int interrupted = 0;
  for (int round = 0; round < 4; ++round) {
    const pid_t indexer = start("index a.db models");
    // In the middle of a save, when its pages are in the log or on their way from there.
    const auto is_saving = [] {
      std::error_code missing;
      return fs::file_size("a.db-wal", missing) > 0 && !missing;
    };
    bool running = true;
    while (running && !is_saving()) running = waitpid(indexer, nullptr, WNOHANG) == 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(round));
    if (running) {
      kill(indexer, SIGKILL);
      waitpid(indexer, nullptr, 0);
      interrupted += is_saving() ? 1 : 0;
    }
    expectOnlyWholeModels("a.db");
  }
  EXPECT_GT(interrupted, 0);
  expectTheSameCommandFinishes();
}

TEST_F(Processes, AFullDiskLosesNothing) {
  saveModels("models", kModels);
  const Finished full = shell("ulimit -f 1200; pcl_copydetect index a.db models");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, AllOf(HasSubstr("a.db"), HasSubstr("disk is full")));
  EXPECT_GT(Catalogue("a.db").size(), 0);
  expectOnlyWholeModels("a.db");
  expectTheSameCommandFinishes();
}

TEST_F(Processes, SearchesWorkWhileOthersIndex) {
  saveModels("models", kModels);
  save("part.stl", attacked(modelNumber(0), {"crop-30", "noise-0.2"}));
  ASSERT_EQ(run("index a.db models/m0.ply").status, 0);
  for (const pid_t indexer : {start("index a.db models"), start("index a.db models")}) {
    int status = -1;
    do {
      EXPECT_THAT(run("search a.db part.stl --json").firstMatches(), testing::ElementsAre("m0"));
    } while (waitpid(indexer, &status, WNOHANG) == 0);
    EXPECT_EQ(status, 0);
  }
  EXPECT_EQ(Catalogue("a.db").size(), kModels);
}

#ifdef MPI_RUNNER
Finished onRanks(int count, const std::string& arguments, const std::string& before = "") {
  return shell("OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 " MPI_RUNNER
               " --oversubscribe --mca btl self,vader -np " +
               std::to_string(count) + " bash -c '" + before + " exec pcl_copydetect " + arguments + "'");
}

TEST_F(Processes, RanksFindWhatOneProcessFinds) {
  saveModels("models", 40);
  for (std::size_t i = 0; i < 8; ++i)
    save("queries/q" + std::to_string(i) + ".obj",
         attacked(modelNumber(6 * i), {i % 2 == 0 ? "crop-40" : "simplify-50", "similarity"}, i));
  ASSERT_EQ(run("index one.db models").status, 0);
  const Finished indexed = onRanks(3, "index many.db models --json");
  ASSERT_EQ(indexed.status, 0) << indexed.err;
  EXPECT_EQ(indexed.lines().at(0)["added"], 40);
  EXPECT_GT(Catalogue("many.db.shard-2-of-3").size(), 0);
  EXPECT_EQ(run("list many.db").out, run("list one.db").out);

  const Finished alone = run("search one.db queries --json");
  EXPECT_THAT(alone.firstMatches(), testing::ElementsAre("m0", "m6", "m12", "m18", "m24", "m30", "m36", ""));
  EXPECT_EQ(onRanks(3, "search many.db queries --json").firstMatches(), alone.firstMatches());
  EXPECT_EQ(onRanks(2, "search many.db queries --json").out, run("search many.db queries --json").out);
  EXPECT_EQ(onRanks(2, "search one.db queries --json").out, alone.out);

  const Finished groups = run("dedup models queries --json");
  EXPECT_EQ(groups.lines().size(), 3);
  EXPECT_EQ(onRanks(3, "dedup models queries --json").out, groups.out);
  EXPECT_EQ(onRanks(3, "dedup models queries --catalogue many.db --json").out, groups.out);
}

TEST_F(Processes, RanksFollowFilesFromShardToShard) {
  saveModels("old", 12);
  ASSERT_EQ(onRanks(3, "index a.db old --tag owner=ada").status, 0);
  fs::rename("old", "new");
  EXPECT_EQ(onRanks(2, "index a.db new --json").lines().at(0)["moved"], 12);
  fs::remove("new/m3.ply");
  EXPECT_EQ(onRanks(3, "index a.db new --prune --json").lines().at(0)["removed"], 1);
  EXPECT_EQ(run("list a.db --json").lines().size(), 11);
  EXPECT_EQ(onRanks(3, "search a.db new/m4.ply --json").lines().at(0)["matches"].at(0)["tags"]["owner"], "ada");
}

TEST_F(Processes, RanksThatClaimOneMovedModelLoseNoFile) {
  ASSERT_EQ(run("index a.db " + save("old.ply", modelNumber(0))).status, 0);
  for (int i = 0; i < 12; ++i) save("new/" + std::to_string(i) + ".ply", contentOf("old.ply"));
  fs::remove("old.ply");
  const nlohmann::json counts = onRanks(3, "index a.db new --json").lines().at(0);
  EXPECT_EQ(counts["moved"], 1);
  EXPECT_EQ(counts["added"], 11);
  EXPECT_EQ(Catalogue("a.db").size(), 12);
}

TEST_F(Processes, AKilledJobResumesFromItsShards) {
  saveModels("models", kModels);
  const std::string kill_when_begun =
      "(until [ \"$(stat -c%s a.db.shard-1-of-2)\" -gt 200000 ]; do sleep 0.005; done; kill -9 $$) > /dev/null 2>&1 &";
  onRanks(2, "index a.db models", kill_when_begun);
  const nlohmann::json counts = onRanks(3, "index a.db models --json").lines().at(0);
  EXPECT_GT(counts["added"], 0);
  EXPECT_EQ(counts["added"].get<int>() + counts["unchanged"].get<int>(), kModels);
  ASSERT_EQ(run("merge all.db a.db --json").lines().at(0)["models"], kModels);
  expectOnlyWholeModels("all.db");
}
#endif

}  // namespace
}  // namespace pcl_copydetect
