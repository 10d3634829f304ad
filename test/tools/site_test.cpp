// What a site does with its catalogue: ids, tags, moved and deleted files, and a search that stays running.
#include <pcl_copydetect/identify.h>
#include <sys/wait.h>

#include <csignal>
#include <ranges>

#include "support/process.h"

namespace pcl_copydetect {
namespace {

using Site = InFolder;
using nlohmann::json;
using testing::ElementsAre;

/// By id, or by the path below the current folder.
std::map<std::string, Tags> modelsOf(const std::string& catalogue) {
  std::map<std::string, Tags> models;
  for (const json& line : run("list " + catalogue + " --json").lines()) {
    const fs::path name = line["model"].get<std::string>();
    models[name.is_absolute() ? name.lexically_relative(fs::current_path()) : name] = line["tags"];
  }
  return models;
}

std::vector<std::string> namesIn(const std::string& catalogue) {
  return modelsOf(catalogue) | std::views::keys | std::ranges::to<std::vector>();
}

json countsOf(const std::string& arguments) {
  json counts = run("index " + arguments + " --json").lines().back();
  for (auto count = counts.begin(); count != counts.end();) count = *count == 0 ? counts.erase(count) : ++count;
  return counts;
}

TEST_F(Site, AManifestGivesIdsAndTagsHoweverItIsSaved) {
  saveModels("shop/files", 2);
  const std::map<std::string, Tags> expected{
      {"007", {{"owner", "Ada, \"the\" first"}, {"note", "two\nlines"}, {"site", "x"}}},
      {"b/2", {{"owner", "5\" Bob"}, {"site", "x"}}}};
  const std::vector<std::string> manifests{
      "file,id,owner,note\nfiles/m0.ply,007,\"Ada, \"\"the\"\" first\",\"two\nlines\"\nfiles/m1.ply,b/2,5\" Bob,\n",
      "\xEF\xBB\xBFsep=;\r\nOur models\r\n\r\nID;owner;note;File\r\n007;\"Ada, \"\"the\"\" "
      "first\";\"two\nlines\";files\\m0.ply\r\n"
      ";;;\r\nb/2;\"5\"\" Bob\";;shop/files/m1.ply",
      "id\tfile\towner\tnote\n007\tfiles/m0.ply\tAda, \"the\" first\t\"two\nlines\"\nb/2\tfiles/m1.ply\t5\" Bob\n"};
  for (const std::string& manifest : manifests) {
    fs::remove("a.db");
    const Finished indexed = run("index a.db --tag site=x --manifest " + save("shop/list.csv", manifest));
    EXPECT_EQ(indexed.status, 0) << indexed.err;
    EXPECT_EQ(modelsOf("a.db"), expected) << manifest;
  }
  const json match = run("search a.db shop/files/m1.ply --json").lines().at(0)["matches"].at(0);
  EXPECT_EQ(match["model"], "b/2");
  EXPECT_EQ(match["tags"], json(expected.at("b/2")));
  EXPECT_THAT(run("search a.db shop/files --except 'owner=5\" Bob' --json").firstMatches(), ElementsAre("007", ""));
}

TEST_F(Site, AManifestsFaultsAreNamed) {
  saveModels("m", 3);
  EXPECT_THAT(run("index a.db --manifest " + save("a.csv", "path,id\nm/m0.ply,1\n")).err,
              HasSubstr("no column named `file`"));
  EXPECT_THAT(run("index a.db --manifest " + save("a.csv", "file,id\nm/m0.ply,\"1\nm/m1.ply,2\n")).err,
              HasSubstr("line 2: a quote is not closed"));
  EXPECT_THAT(run("index a.db --manifest " + save("a.csv", "file,owner\nm/m0.ply,Jos\xE9\n")).err,
              HasSubstr("line 2: is not in UTF-8"));
  const Finished some =
      run("index a.db --manifest " + save("a.csv", "file,id\nm/m0.ply,1\nm/m1.ply,1\nm/m2.ply,3,Ada\nm/gone.ply,4\n"));
  EXPECT_EQ(some.status, 1);
  EXPECT_THAT(some.err, AllOf(HasSubstr("line 3: 1 is listed already"), HasSubstr("line 4"), HasSubstr("line 5")));
  EXPECT_THAT(namesIn("a.db"), ElementsAre("1"));
}

TEST_F(Site, AFileIsOneModelWhateverItIsCalled) {
  saveModels("m", 2);
  ASSERT_EQ(countsOf("a.db m --tag owner=ada --tag draft=yes"), (json{{"added", 2}}));
  EXPECT_EQ(countsOf("a.db --manifest " + save("a.csv", "file,id,draft\nm/m0.ply,vase,\n")), (json{{"moved", 1}}));
  EXPECT_EQ(countsOf("a.db m"), (json{{"unchanged", 2}}));
  save("m/m0.ply", modelNumber(8));
  EXPECT_EQ(countsOf("a.db m --tag year=2026"), (json{{"replaced", 1}, {"retagged", 1}}));
  EXPECT_EQ(modelsOf("a.db").at("vase"), (Tags{{"owner", "ada"}, {"year", "2026"}}));
  EXPECT_EQ(run("merge b.db a.db").status, 0);
  EXPECT_EQ(modelsOf("b.db"), modelsOf("a.db"));
  EXPECT_EQ(run("remove a.db m --json").lines().at(0)["removed"], 2);
}

TEST_F(Site, MovedFilesKeepTheirModels) {
  saveModels("old/a", 2);
  saveModels("old/b", 1);
  run("index a.db old/a --tag owner=ada");
  run("index a.db old/b --tag owner=bob");
  fs::rename("old", "new");
  save("new/c/m1.ply", contentOf("new/a/m1.ply"));
  EXPECT_EQ(countsOf("a.db new/b new"), (json{{"moved", 3}, {"added", 1}}));
  const Tags ada{{"owner", "ada"}}, bob{{"owner", "bob"}};
  EXPECT_EQ(modelsOf("a.db"),
            (std::map<std::string, Tags>{
                {"new/a/m0.ply", ada}, {"new/a/m1.ply", ada}, {"new/b/m0.ply", bob}, {"new/c/m1.ply", {}}}));
  EXPECT_THAT(run("search a.db " + save("part.stl", attacked(modelNumber(0), {"crop-30"})) + " --except owner=bob").out,
              HasSubstr("new/a/m0.ply"));

  // Another owner's upload of a deleted file does not become its record.
  fs::rename("new/b/m0.ply", "upload.ply");
  EXPECT_EQ(countsOf("a.db upload.ply --tag owner=eve"), (json{{"added", 1}}));
  EXPECT_EQ(modelsOf("a.db").at("new/b/m0.ply"), bob);
}

TEST_F(Site, APathThatIsUsedAgainTakesOverNoRecord) {
  save("in/model.stl", modelNumber(0));
  run("index a.db --manifest " + save("a.csv", "File,ID,Owner\nin/model.stl,1042,ada\n"));
  EXPECT_THAT(run("search a.db in --except owner=ada --json").firstMatches(), ElementsAre(""));
  save("old.stl", contentOf("in/model.stl"));
  save("in/model.stl", modelNumber(2));
  EXPECT_EQ(countsOf("a.db in --tag Owner=bob"), (json{{"added", 1}}));
  EXPECT_EQ(modelsOf("a.db").at("1042"), (Tags{{"Owner", "ada"}}));
  EXPECT_THAT(run("search a.db old.stl in --json").firstMatches(), ElementsAre("1042", "model"));
}

TEST_F(Site, AnIdThatGoesToANewFileLeavesTheOldFileAModel) {
  save("lib/vase.stl", modelNumber(0));
  run("index a.db --manifest " + save("a.csv", "file,id\nlib/vase.stl,1042\n"));
  fs::rename("lib/vase.stl", "lib/vase1.stl");
  save("lib/vase2.stl", modelNumber(2));
  run("index a.db lib --manifest " + save("a.csv", "file,id\nlib/vase2.stl,1042\n"));
  EXPECT_THAT(run("search a.db lib --json").firstMatches(), ElementsAre("vase1", "1042"));
}

TEST_F(Site, PruningSparesADriveThatWasSwapped) {
  if (shell("unshare -rm true").status != 0) GTEST_SKIP() << "nothing can be mounted here";
  saveModels("first", 3);
  fs::create_directory("usb");
  ASSERT_EQ(shell("unshare -rm sh -c 'mount --bind first usb && pcl_copydetect index a.db usb'").status, 0);
  EXPECT_THAT(shell("unshare -rm sh -c 'mount -t tmpfs none usb && cp first/m2.ply usb/m0.ply && "
                    "pcl_copydetect index a.db usb --prune'")
                  .err,
              HasSubstr("a drive may be unmounted"));
  EXPECT_EQ(namesIn("a.db").size(), 3);
}

TEST_F(Site, PruningRemovesOnlyWhatWasDeletedUnderItsPaths) {
  saveModels("lib", 3);
  save("lib/old/x.ply", modelNumber(4));
  save("library/y.ply", modelNumber(6));
  saveArchive("lib/pack.zip", {{"a.ply", contentOf("lib/m0.ply")}, {"b.ply", contentOf("lib/m1.ply")}});
  run("index a.db lib library");
  Catalogue("a.db").add(fs::absolute("lib/made-up.ply"), modelNumber(10));
  fs::remove_all("lib/old");
  fs::remove("lib/m2.ply");
  fs::remove("library/y.ply");
  save("lib/m1.ply", "no longer readable");
  saveArchive("lib/pack.zip", {{"a.ply", contentOf("lib/m0.ply")}});
  EXPECT_EQ(countsOf("a.db lib --prune")["removed"], 3);
  EXPECT_THAT(namesIn("a.db"),
              ElementsAre("lib/m0.ply", "lib/m1.ply", "lib/made-up.ply", "lib/pack.zip/a.ply", "library/y.ply"));
}

TEST_F(Site, PruningSparesADriveThatIsAway) {
  saveModels("lib/drive", 2);
  save("lib/here.ply", modelNumber(4));
  run("index a.db lib");
  fs::rename("lib/drive", "away");
  for (const char* command :
       {"index a.db lib/drive --prune", "index a.db lib/drive --prune", "index a.db lib --prune"}) {
    const Finished pruned = run(command);
    EXPECT_EQ(pruned.status, 1);
    EXPECT_THAT(pruned.err, HasSubstr("a drive may be unmounted"));
    EXPECT_EQ(namesIn("a.db").size(), 3);
    fs::create_directory("lib/drive");
  }
}

TEST_F(Site, PruningSparesADriveWhoseMountPointWentWithIt) {
  if (shell("unshare -rm true").status != 0) GTEST_SKIP() << "nothing can be mounted here";
  saveModels("media", 1);
  save("x.ply", modelNumber(4));
  ASSERT_EQ(shell("mkdir media/stick && unshare -rm sh -c 'mount -t tmpfs none media/stick && mv x.ply media/stick && "
                  "pcl_copydetect index a.db media' && rmdir media/stick")
                .status,
            0);
  EXPECT_THAT(run("index a.db media --prune").err, HasSubstr("a drive may be unmounted"));
  EXPECT_THAT(namesIn("a.db"), ElementsAre("media/m0.ply", "media/stick/x.ply"));
}

TEST_F(Site, StockOfOneCatalogueCountsForAll) {
  saveModels("m", 1);
  save("stock/nut.stl", modelNumber(0));
  run("index a.db m");
  run("index stock.db --stock stock");
  EXPECT_EQ(countsOf("stock.db stock"), (json{{"unchanged", 1}}));
  EXPECT_EQ(run("list stock.db --json").lines().at(0)["stock"], true);
  EXPECT_THAT(run("search a.db m --json").firstMatches(), ElementsAre("m0"));
  EXPECT_THAT(run("search a.db stock.db m --json").firstMatches(), ElementsAre(""));
}

TEST_F(Site, ARunningSearchAnswersEachLineAndSeesChanges) {
  saveModels("m", 5);
  saveArchive("pack.zip", {{"a.ply", contentOf("m/m0.ply")}, {"bad.ply", "ply"}});
  save("part.stl", attacked(modelNumber(2), {"crop-30", "noise-0.2"}));
  run("index a.db m/m0.ply");
  run("index next.db m/m4.ply");
  // Each request waits for its answer, so one that is held back fails the test.
  const Finished served = shell("bash " + save("client.sh", R"(
    coproc pcl_copydetect search a.db - --json
    ask() { printf "$1\n" >&${COPROC[1]}; for _ in $(seq ${2:-1}); do read -r -t 120 line <&${COPROC[0]} && echo "$line" || exit 1; done; }
    ask part.stl; pcl_copydetect index a.db m/m2.ply > /dev/null; ask 'part.stl\r'
    ask gone.stl; ask ''; ask pack.zip 2
    pcl_copydetect remove a.db m/m2.ply > /dev/null; ask part.stl
    mv next.db a.db; ask m/m4.ply; ls a.db* > files)"));
  const std::vector<json> lines = served.lines();
  ASSERT_EQ(lines.size(), 8) << served.err;
  const auto found = [&](std::size_t i) { return lines[i].at("matches").size(); };
  EXPECT_THAT((std::vector{found(0), found(1), found(4), found(6), found(7)}), ElementsAre(0, 1, 1, 0, 1));
  for (const std::size_t i : {2, 3, 5})
    EXPECT_TRUE(lines[i].contains("error") && !lines[i].contains("matches")) << lines[i];
  EXPECT_EQ(lines[5]["query"], "pack.zip/bad.ply");
  EXPECT_EQ(lines[4]["input"], "pack.zip");
  EXPECT_THAT((std::vector{lines[3]["remaining"], lines[4]["remaining"], lines[5]["remaining"]}), ElementsAre(0, 1, 0));
  EXPECT_EQ(contentOf("files"), "a.db\n");
}

TEST_F(Site, IdentifyTakesItsScansFromStandardInput) {
  saveModels("m", 3);
  run("index a.db m --tag shelf=4");
  run("attack m/m2.ply scan.pcd --attack scan");
  const std::vector<json> lines =
      shell("printf 'gone.pcd\\nscan.pcd\\n' | pcl_copydetect identify a.db - --json").lines();
  ASSERT_EQ(lines.size(), 2);
  EXPECT_THAT(lines[0]["error"].get<std::string>(), HasSubstr("gone.pcd"));
  EXPECT_THAT(lines[1]["matches"].at(0)["model"].get<std::string>(), HasSubstr("m2.ply"));
  EXPECT_EQ(lines[1]["matches"].at(0)["tags"], (json{{"shelf", "4"}}));
}

TEST_F(Site, FormatReadsFilesWithoutAnExtension) {
  fs::create_directory("store");
  fs::rename(save("a.obj", modelNumber(0)), "store/5f2a");
  save("model.stl", modelNumber(0));
  EXPECT_THAT(run("compare model.stl store/5f2a").err, HasSubstr("--format"));
  EXPECT_EQ(run("compare model.stl store/5f2a --format obj --json").lines().at(0)["verdict"], "copy");
  EXPECT_EQ(countsOf("a.db store --format .OBJ"), (json{{"added", 1}}));
  EXPECT_THAT(run("search a.db store/5f2a model.stl --format obj --json").firstMatches(), ElementsAre("5f2a", "5f2a"));
  fs::rename(saveArchive("b.zip", {{"a.stl", contentOf("model.stl")}, {"c3", contentOf("store/5f2a")}}), "9b");
  EXPECT_THAT(run("search a.db 9b --format obj --json").firstMatches(), ElementsAre("5f2a", "5f2a"));
  fs::copy_file("store/5f2a", "store/77c1");
  EXPECT_EQ(run("dedup store --format obj --json").lines().at(0)["saving"], fs::file_size("store/77c1"));
  EXPECT_EQ(run("search a.db store --format jpeg").status, 2);
}

TEST_F(Site, PairsComeThroughAPipe) {
  saveModels("m", 2);
  for (const std::string list : {"-", "/dev/stdin"}) {
    const std::vector<json> lines =
        shell("printf 'm/m0.ply\\tm/m0.ply\\nm/m0.ply\\tm/gone.ply\\n' | pcl_copydetect compare --json --pairs " + list)
            .lines();
    ASSERT_EQ(lines.size(), 2);
    EXPECT_EQ(lines[0]["verdict"], "copy");
    EXPECT_EQ(lines[1]["query"], "m/gone.ply");
    EXPECT_TRUE(lines[1].contains("error") && !lines[1].contains("verdict"));
  }
}

TEST_F(Site, SearchesDoNotWaitForAnIndexerInTheMiddleOfASave) {
  saveModels("m", 120);
  run("index a.db m/m0.ply");
  const pid_t indexer = start("index a.db m");
  int stops = 0;
  for (std::error_code missing; waitpid(indexer, nullptr, WNOHANG) == 0;) {
    // The log is empty between saves.
    if (stops == 3 || fs::file_size("a.db-wal", missing) < 20'000U * (stops + 1) || missing) continue;
    kill(indexer, SIGSTOP);
    ++stops;
    EXPECT_THAT(shell("timeout 120 pcl_copydetect search a.db m/m0.ply --json").firstMatches(), ElementsAre("m0"));
    EXPECT_THAT(runUnprivileged("search a.db m/m0.ply --json").firstMatches(), ElementsAre("m0"));
    kill(indexer, SIGCONT);
  }
  EXPECT_GT(stops, 0);
  EXPECT_FALSE(fs::exists("a.db-wal") || fs::exists("a.db-shm"));
  EXPECT_EQ(run("index a.db --repair").err, "");
}

TEST_F(Site, ACopyFromBetweenSavesOpensInAReadOnlyFolder) {
  saveModels("m", 1);
  run("index a.db m");
  std::string bytes = contentOf("a.db");
  bytes[18] = bytes[19] = 2;  // SQLite's mark that there is a log
  save("shelf/a.db", bytes);
  fs::permissions("shelf", fs::perms::owner_read | fs::perms::owner_exec);
  const Finished searched = runUnprivileged("search shelf/a.db m --json");
  fs::permissions("shelf", fs::perms::owner_all);
  EXPECT_THAT(searched.firstMatches(), ElementsAre("m0")) << searched.err;
}

}  // namespace
}  // namespace pcl_copydetect
