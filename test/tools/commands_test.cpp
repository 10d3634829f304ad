#include <set>

#include "support/process.h"

namespace pcl_copydetect {
namespace {

using Commands = InFolder;
using Names = std::vector<std::string>;
using nlohmann::json;
using testing::ElementsAre, testing::UnorderedElementsAre;

std::vector<std::set<std::string>> groupsOf(const Finished& finished) {
  std::vector<std::set<std::string>> groups;
  for (const json& line : finished.lines()) groups.push_back(line["files"].get<std::set<std::string>>());
  return groups;
}

TEST_F(Commands, EveryHelpHasAnExample) {
  for (const std::string command : {"", "compare", "index", "list", "remove", "merge", "search", "dedup", "train",
                                    "identify", "inspect", "info", "attack", "evaluate"}) {
    EXPECT_THAT(run(command + " --help").out, HasSubstr("Example:\n  pcl_copydetect " + command));
  }
  for (const std::string tool : {"pcl_cpd", "pcl_sisi_estimation", "pcl_usc_estimation", "pcl_hem_downsample"}) {
    EXPECT_THAT(shell(tool + " -h").out, HasSubstr("Example:\n  " + tool));
  }
}

TEST_F(Commands, ExitStatusesTellUsageFromInputFromCopies) {
  save("a.stl", modelNumber(0));
  save("b.obj", modelNumber(1));
  for (const std::string wrong :
       {"", "nonsense", "compare a.stl", "compare a.stl b.obj --jso", "search c.db a.stl -top 0",
        "search c.db a.stl -top x", "compare a.stl b.obj --report b.obj", "compare a.stl b.obj --aligned a.stl",
        "index a.stl b.obj", "identify c.db a.stl --scale -1", "attack a.stl c.stl --attack melt",
        "compare a.stl b.obj --json --csv"}) {
    EXPECT_EQ(run(wrong).status, 2) << wrong;
  }
  EXPECT_EQ(run("compare a.stl b.obj -fail-on-copy").status, 0);
  EXPECT_EQ(run("compare a.stl a.stl -fail-on-copy").status, 3);
  EXPECT_EQ(run("info a.stl > /dev/full").status, 1);
  const Finished partly = run("info gone.stl a.stl --json");
  EXPECT_EQ(partly.status, 1);
  EXPECT_THAT(partly.err, HasSubstr("gone.stl"));
  EXPECT_EQ(partly.lines().at(0), (json{{"file", "gone.stl"}, {"error", "gone.stl: No such file or directory"}}));
  EXPECT_EQ(partly.lines().at(1)["triangles"], modelNumber(0).triangles.size());
}

TEST_F(Commands, CompareSavesTheAlignedQueryWithItsDistances) {
  save("a.stl", modelNumber(0));
  save("b.obj", transformed(modelNumber(0), randomPose(1, 25.4)));
  EXPECT_EQ(run("compare a.stl b.obj --aligned c.ply").out,
            "copy: 100% of the query is 100% of the model, scaled by 25.4\n");
  EXPECT_TRUE(readGeometry("c.ply").bounds().isApprox(modelNumber(0).bounds(), 1e-4));
  EXPECT_THAT(contentOf("c.ply"), HasSubstr("scalar_distance"));
}

TEST_F(Commands, PairListsReadAlikeHoweverTheyWereSaved) {
  save("set/a b.stl", modelNumber(0));
  save("set/b.obj", modelNumber(0));
  std::string wide = "\xff\xfe";
  for (const char letter : std::string("a b.stl\tb.obj\r\n")) wide += {letter, '\0'};
  for (const std::string& text :
       Names{"set/a b.stl\tset/b.obj", "\xef\xbb\xbfmodel\tquery\r\n\r\na b.stl\tb.obj\t\r\n",
             "# note\n\"a b.stl\",\"b.obj\"\n", "Pairs to check\n\nmodel\tquery\na b.stl\tb.obj\n",
             "sep=;\na b.stl;b.obj\n", wide}) {
    const Finished finished = run("compare --json --pairs " + save("set/pairs.tsv", text));
    ASSERT_EQ(finished.status, 0) << text << finished.err;
    EXPECT_EQ(finished.lines().at(0)["verdict"], "copy");
  }
  const Finished partly =
      run("compare --json --pairs " + save("set/pairs.tsv", "b.obj\nb.obj\tgone.stl\nb.obj\tb.obj\n"));
  EXPECT_THAT(partly.err, AllOf(HasSubstr("line 1"), HasSubstr("gone.stl")));
  std::vector<std::string> verdicts;
  for (const json& line : partly.lines())
    verdicts.push_back(line.value("verdict", line.contains("error") ? "error" : ""));
  EXPECT_THAT(verdicts, ElementsAre("error", "error", "copy"));
}

TEST_F(Commands, IndexFollowsChangesAndGoesOnPastBadFiles) {
  saveModels("models", 4);
  save("models/deep/bad.stl", "junk");
  save("models/README.txt", "These are models.\n");
  const Finished first = run("index a.db models --json");
  EXPECT_EQ(first.status, 1);
  EXPECT_THAT(first.err, AllOf(HasSubstr("bad.stl"), Not(HasSubstr("README"))));
  EXPECT_THAT(first.lines().at(0).value("error", ""), HasSubstr("bad.stl"));
  EXPECT_EQ(first.lines().at(1),
            json::parse(R"({"added":4,"replaced":0,"unchanged":0,"failed":1,"moved":0,"retagged":0,"removed":0})"));

  // The same size and date, and another shape.
  const auto date = fs::last_write_time("models/m0.ply");
  fs::last_write_time(save("models/m0.ply", modelNumber(20)), date);
  save("models/m1.ply", contentOf("models/m1.ply"));
  fs::remove("models/deep/bad.stl");
  EXPECT_EQ(run("index a.db ./models/../models --json").lines().at(0),
            json::parse(R"({"added":0,"replaced":1,"unchanged":3,"failed":0,"moved":0,"retagged":0,"removed":0})"));

  fs::rename("models", "elsewhere");
  EXPECT_EQ(run("remove a.db models/m1.ply").status, 0);
  EXPECT_THAT(run("search a.db elsewhere --json").firstMatches(), ElementsAre("m0", "", "m2", "m3"));
  EXPECT_EQ(run("remove a.db mod").status, 1);
  EXPECT_EQ(run("remove a.db models/").status, 0);
  EXPECT_EQ(run("list a.db --json").out, "");
}

TEST_F(Commands, SearchTakesSeveralCataloguesAndMergeJoinsThem) {
  saveModels(".", 4);
  ASSERT_EQ(shell("pcl_copydetect index a.db m[01].ply && pcl_copydetect index b.db m[123].ply && pcl_copydetect merge "
                  "all.db a.db b.db")
                .status,
            0);
  const Finished both = run("search a.db b.db m?.ply --json");
  EXPECT_THAT(both.firstMatches(), ElementsAre("m0", "m1", "m2", "m3"));
  EXPECT_EQ(both.out, run("search all.db m?.ply --json").out);
  EXPECT_EQ(both.out, shell("OMP_NUM_THREADS=1 pcl_copydetect search all.db m?.ply --json").out);
}

TEST_F(Commands, CsvKeepsNamesAsText) {
  save("=1+1,\"x\".stl", modelNumber(0));
  save("a.obj", modelNumber(0));
  EXPECT_THAT(run("dedup =* a.obj --csv").out, HasSubstr(R"("'=1+1,""x"".stl")"));
}

TEST_F(Commands, DedupSaysHowEachCopyDiffers) {
  saveModels("heap", 6);
  const Geometry model = modelNumber(0);
  fs::copy_file("heap/m0.ply", "heap/x-same.ply");
  save("heap/x-exported.stl", model);
  save("heap/x-scaled.obj", transformed(model, Eigen::Affine3d(Eigen::Scaling(2.0))));
  save("heap/x-mirrored.obj", attacked(model, {"mirror"}));
  save("heap/x-remeshed.obj", attacked(model, {"simplify-50"}));
  save("heap/x-half.obj", attacked(model, {"crop-50"}));
  const std::vector<json> groups = run("dedup heap --json").lines();
  ASSERT_EQ(groups.size(), 1);
  Names changes;
  for (const json& match : groups[0]["matches"]) changes.push_back(match["changes"][0]);
  EXPECT_THAT(changes, UnorderedElementsAre("identical bytes", "re-exported", "scaled by 2", "mirrored", "remeshed"));
}

TEST_F(Commands, DedupNeverCallsAFileItsOwnDuplicate) {
  saveModels("heap/inner", 2);
  fs::create_symlink("inner/m0.ply", "heap/a-link.ply");
  fs::create_hard_link("heap/inner/m1.ply", "heap/hard.ply");
  fs::create_directory_symlink("..", "heap/inner/loop");
  for (const std::string paths : {"heap heap/inner ./heap/inner/m0.ply", "heap --against heap/inner"}) {
    const Finished finished = run("dedup --json " + paths);
    EXPECT_EQ(finished.out, "");
    EXPECT_THAT(finished.err, HasSubstr("no duplicates found"));
  }
}

TEST_F(Commands, DedupDoesNotChainAndSeesPastLargeFamilies) {
  for (int i = 0; i < 7; ++i)
    save("chain/" + std::to_string(i) + ".ply",
         transformed(modelNumber(2), Eigen::Affine3d(Eigen::Scaling(std::pow(1.2, i), 1.0, 1.0))));
  EXPECT_THAT(groupsOf(run("dedup chain --json")),
              AllOf(Not(testing::IsEmpty()), Each(testing::SizeIs(testing::Le(3)))));
  const Geometry other_mesh = attacked(modelNumber(4), {"simplify-70"});
  for (int i = 0; i < 30; ++i)
    save("family/" + std::to_string(i) + ".ply", transformed(i % 2 == 0 ? modelNumber(4) : other_mesh, randomPose(i)));
  EXPECT_THAT(groupsOf(run("dedup family --json")), ElementsAre(testing::SizeIs(30)));
}

TEST_F(Commands, CopiesAreFoundThoughTheirAreaHasShifted) {
  // Smoothing shrinks loose leaves. Here they hold half of the area, and all grow on one side.
  const auto bush = [](double leaf_size) {
    Geometry whole = samples::stone(3);
    const Cloud spots = cloudOf(whole, 12'000, 1).points;
    Random random(2);
    for (const Eigen::Vector3d& spot : spots) {
      if (spot.x() < 0) continue;
      Geometry leaf{{}, {{0, 1, 2}}, {}, {}};
      for (int corner = 0; corner < 3; ++corner) leaf.points.emplace_back(spot + leaf_size * random.direction());
      append(whole, leaf);
    }
    return whole;
  };
  saveModels("heap", 4);
  save("heap/bush.ply", bush(0.04));
  save("bare.obj", attacked(bush(0.004), {"noise-0.2", "similarity"}));
  EXPECT_THAT(groupsOf(run("dedup heap bare.obj --json")),
              ElementsAre(std::set<std::string>{"bare.obj", "heap/bush.ply"}));
  run("index a.db heap");
  EXPECT_THAT(run("search a.db bare.obj --json").firstMatches(), ElementsAre("bush"));
}

TEST_F(Commands, DedupAgainstShowsOnlyLeaks) {
  saveModels("train", 4);
  save("train/again.stl", modelNumber(0));
  save("test/leak.obj", attacked(modelNumber(2), {"similarity"}));
  save("test/own.obj", modelNumber(8));
  save("test/own.stl", modelNumber(8));
  EXPECT_THAT(groupsOf(run("dedup test --against train --json")),
              ElementsAre(std::set<std::string>{"test/leak.obj", "train/m2.ply"}));
}

TEST_F(Commands, AnAttackedSetIsEvaluated) {
  for (const int i : {0, 2, 4}) save("models/m" + std::to_string(i) + ".ply", samples::stone(i, 12));
  ASSERT_EQ(run("attack models all --json").lines().at(0)["files"], 3 * 21);
  ASSERT_EQ(run("attack models set --attack reorder --attack noise-0.1 --attack scan").status, 0);
  const json figures = run("evaluate set/truth.tsv --lr-points 60 --json --output figures").lines().at(0);
  for (const std::string method : {"default", "kurt", "corr", "usc"})
    EXPECT_EQ(figures["copies"][method]["attacks"]["reorder"]["top1"], 1) << method;
  EXPECT_EQ(figures["copies"]["default"]["tpr"], 1);
  EXPECT_EQ(figures["copies"]["default"]["fpr"], 0);
  EXPECT_EQ(figures["retrieval"]["default"]["map"], 1);
  EXPECT_THAT(contentOf("figures/rates-lr.svg"), HasSubstr("<polyline"));
  EXPECT_THAT(contentOf("figures/precision-recall.svg"), HasSubstr("rtf-unary"));
}

TEST_F(Commands, ThePapersMethodReportsItsMeasuresAndDraws) {
  save("a.stl", samples::stone(1, 12));
  save("b.obj", attacked(samples::stone(1, 12), {"noise-0.1"}));
  const json line = run("compare a.stl b.obj --method paper --draw m --json").lines().at(0);
  EXPECT_EQ(line["verdict"], "copy");
  EXPECT_GT(line["corr"], 0.9999);
  EXPECT_EQ(line["model_points"], samples::stone(1, 12).points.size());
  EXPECT_EQ(contentOf("m-low-rank.png").substr(1, 3), "PNG");
  EXPECT_THAT(run("compare a.stl b.obj --measures --downsample hem").out, HasSubstr("downsampled (hem)"));
}

TEST_F(Commands, FileToolsWriteWhatTheyPromise) {
  const Geometry cloud = cloudOf(modelNumber(0), 900, 1);
  save("a.pcd", cloud);
  save("b.pcd", transformed(cloud, Eigen::Affine3d(Eigen::Scaling(2.0))));
  EXPECT_NEAR(shell("pcl_cpd a.pcd b.pcd c.pcd -json").lines().at(0)["transform"][0], 2, 1e-5);
  EXPECT_TRUE(readGeometry("c.pcd").bounds().isApprox(readGeometry("b.pcd").bounds(), 1e-5));
  ASSERT_EQ(shell("pcl_sisi_estimation a.pcd s.pcd && pcl_usc_estimation a.pcd u.pcd && pcl_hem_downsample a.pcd h.pcd")
                .status,
            0);
  EXPECT_EQ(readGeometry("s.pcd").points, readGeometry("a.pcd").points);
  EXPECT_THAT(contentOf("u.pcd"), HasSubstr("COUNT 1 1 1 1960 9"));
  EXPECT_LT(readGeometry("h.pcd").points.size(), 300);
}

}  // namespace
}  // namespace pcl_copydetect
