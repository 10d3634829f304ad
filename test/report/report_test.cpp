#include <pcl_copydetect/report.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_NO_STDIO
#include <stb/stb_image.h>

#include "pages.h"
#include "support/block.h"
#include "support/deformers.h"

namespace pcl_copydetect {
namespace {

using Report = InFolder;

ReportShape shapeOf(const std::string& name, const Geometry& geometry) {
  return {.name = name, .load = [geometry] { return geometry; }};
}

ReportItem itemOf(const Geometry& model, const Geometry& query) {
  return {"query.ply", shapeOf("model.ply", model), shapeOf("query.ply", query), compare(model, query)};
}

PageParts reportOn(const Geometry& model, const Geometry& query) {
  return PageParts(reportPage("", {itemOf(model, query)}));
}

/// Which pixels have the first region's colour.
Eigen::ArrayXf sharedPixelsOf(const std::string& jpeg) {
  int width = 0, height = 0, channels = 0;
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(jpeg.data()), static_cast<int>(jpeg.size()), &width,
                            &height, &channels, 3),
      stbi_image_free);
  const Eigen::Array3Xf colours =
      Eigen::Array<stbi_uc, 3, Eigen::Dynamic>::Map(pixels.get(), 3, width * height).cast<float>();
  return (colours.row(1) > 1.5F * colours.row(0)).cast<float>().transpose();
}

TEST_F(Report, OfEachCommandHoldsNoGeometryAndNoFolder) {
  saveModels("hidden-models", 3);
  save("hidden-uploads/hidden-user/copy.obj", modelNumber(0));
  save("hidden-uploads/own.obj", modelNumber(8));
  saveArchive("hidden-uploads/pack.zip", {{"hidden-member/part.ply", contentOf("hidden-models/m1.ply")}});
  save("hidden-scans/scan.pcd", attacked(modelNumber(2), {"scan"}));
  save("hidden-scans/block.stl", block::model());
  save("hidden-scans/dent.pcd", block::frame(block::camera(), 0.1, block::Bump{.height = -2}));
  ASSERT_EQ(run("index hidden-scans/a.db hidden-models").status, 0);
  const std::vector<std::pair<std::string, std::string>> commands{
      {"compare hidden-models/m1.ply $PWD/hidden-uploads/pack.zip/hidden-member/part.ply",
       "m1.ply and part.ply are identical"},
      {"search hidden-scans/a.db hidden-uploads --top 3", "pcl_copydetect search a.db FOLDER --top 3"},
      {"dedup hidden-models/ --against hidden-uploads", "have the same shape"},
      {"identify hidden-scans/a.db hidden-scans/scan.pcd", "scan.pcd shows m2.ply"},
      {"inspect hidden-scans/block.stl hidden-scans/dent.pcd --scale 1000 --tolerance 0.5", "1missing material"}};
  for (const auto& [command, words] : commands) {
    SCOPED_TRACE(command);
    fs::remove("hidden-scans/a.html");
    run(command + " --report hidden-scans/a.html");
    const std::string whole = contentOf("hidden-scans/a.html");
    const PageParts page(whole);
    EXPECT_THAT(page.text, HasSubstr(words));
    EXPECT_THAT(page.markup, AllOf(Not(HasSubstr("hidden")), Not(HasSubstr(fs::current_path().filename().string()))));
    EXPECT_THAT(whole, AllOf(Not(HasSubstr("<script")), Not(HasSubstr("data-"))));
    EXPECT_LT(page.markup.size(), 16'000) << "there is room for a mesh beside the pictures";
    EXPECT_GE(page.jpegs.size(), 10);
    EXPECT_THAT(page.jpegs, Each(AllOf(testing::StartsWith("\xFF\xD8"), testing::EndsWith("\xFF\xD9"))));
  }
}

TEST_F(Report, GivesACommandThatRepeatsTheResult) {
  const std::string model = "-it's $(touch x).stl";
  save("in/" + model, samples::knot(1));
  save("in/b c.obj", attacked(samples::knot(1), {"crop-40"}));
  const Finished first = run(R"(compare in/-it* "in/b c.obj" --note secret --report a.html)");
  const std::string text = PageParts(contentOf("a.html")).text;
  const std::size_t start = text.find("pcl_copydetect compare");
  EXPECT_EQ(shell("cd in && " + text.substr(start, text.find('\n', start) - start)).out, first.out);
  EXPECT_THAT(first.out, HasSubstr("partial"));
  EXPECT_FALSE(fs::exists("in/x"));
  EXPECT_EQ(run("compare in/*.obj in/*.obj --embed-meshes").status, 2);
}

TEST_F(Report, SaysWhatWasNotJudgedOrSearched) {
  saveModels("models", 1);
  run("index a.db models --tag owner=ada");
  run("search a.db models " + save("hidden/broken.stl", "junk") + " --except owner=ada --report a.html");
  const std::string text = PageParts(contentOf("a.html")).text;
  EXPECT_THAT(text.substr(text.find("Not searched")), AllOf(HasSubstr("owner is ada"), HasSubstr("Not judged"),
                                                            HasSubstr("broken.stl"), Not(HasSubstr("hidden"))));
}

TEST_F(Report, CallsNoPlainDuplicateEvidence) {
  save("a.stl", samples::box({1, 2, 3}));
  save("b.obj", samples::box({1, 2, 3}));
  run("dedup a.stl b.obj --report a.html");
  EXPECT_THAT(PageParts(contentOf("a.html")).text,
              AllOf(HasSubstr("too often to be taken"), Not(HasSubstr("very unlikely"))));
}

TEST_F(Report, KeepsNamesTagsAndNotesAsTextAndWithoutFolders) {
  const std::string hostile = "\"'><img src=x onerror=alert(1)><!--{0}&";
  ReportItem item = itemOf(samples::knot(1), attacked(samples::knot(1), {"crop-40"}));
  item.heading = item.query.name = "/hidden/" + hostile;
  item.model.name = "alice/" + hostile;
  item.model.named_by_id = true;
  item.model.tags = {{hostile, hostile}, {"licence", "CC/BY"}, {"source", "/hidden/a.stl"}};
  std::get<Match>(item.finding).regions[0].query_part = "C:\\hidden\\" + hostile;
  ReportItem gone = item;
  gone.query.load = []() -> Geometry { throw Error("/hidden/b.stl: is gone"); };
  using namespace std::chrono_literals;
  const std::string page = reportPage(hostile, {item, gone},
                                      {.note = "first\n" + hostile + "\xFF",
                                       .command = {"tool", "/hidden/" + hostile},
                                       .date = std::chrono::sys_days(2031y / 3 / 4) + 5h + 6min});
  EXPECT_THAT(page, AllOf(Not(HasSubstr("<img src=x")), Not(HasSubstr("\"'>")), Not(HasSubstr("<!--"))));
  EXPECT_THAT(PageParts(page).markup,
              AllOf(HasSubstr("alice/&quot;'&gt;&lt;img src=x onerror=alert(1)&gt;&lt;!--{0}&amp;"),
                    HasSubstr("licence: CC/BY"), HasSubstr("source: a.stl"), HasSubstr("first<br>"), HasSubstr("\\xFF"),
                    HasSubstr("2031-03-04 05:06 UTC"), HasSubstr("could not be read again"), Not(HasSubstr("hidden"))));
}

TEST_F(Report, TellsFilesOfOneNameApart) {
  save("a/part.ply", samples::knot(1));
  save("b/part.ply", attacked(samples::knot(1), {"similarity"}));
  ASSERT_EQ(run("compare a/part.ply b/part.ply --report a.html").status, 0);
  EXPECT_THAT(PageParts(contentOf("a.html")).text,
              HasSubstr("part.ply (" + readGeometry("a/part.ply").sha256.substr(0, 8) + ") and part.ply (" +
                        readGeometry("b/part.ply").sha256.substr(0, 8) + ") have the same shape"));
}

TEST_F(Report, SaysWhetherTheTrianglesAreSharedOrOnlyTheShape) {
  const Geometry model = samples::stone(1, 24);
  const std::string piece = reportOn(model, attacked(model, {"crop-40", "mirror", "similarity", "reorder"})).text;
  EXPECT_THAT(piece, AllOf(HasSubstr("The very triangles are shared"), HasSubstr("B is drawn mirrored"),
                           HasSubstr("only down to about 1 pair in 1,000"), Not(HasSubstr("copy of"))));
  EXPECT_THAT(reportOn(model, attacked(model, {"subdivide-midpoint", "crop-40"})).text,
              HasSubstr("Only the shape is shown to be shared. At 0%"));
  EXPECT_THAT(reportOn(model, cloudOf(model, 5000, 1)).text, HasSubstr("A point cloud has no triangles"));
  EXPECT_THAT(reportOn(creature(1), posed(creature(1), 0.8)).text,
              AllOf(HasSubstr("The same mesh, deformed"), HasSubstr("Corresponding places have the same colour")));
}

TEST_F(Report, ColoursNothingOfUnrelatedModels) {
  const PageParts page = reportOn(samples::stone(1, 24), samples::stone(2, 24));
  EXPECT_THAT(page.text, HasSubstr("have different shapes"));
  ASSERT_EQ(page.jpegs.size(), 2);
  for (const std::string& jpeg : page.jpegs) EXPECT_EQ(sharedPixelsOf(jpeg).sum(), 0);
}

TEST_F(Report, DrawsASmallPartOfAPlateLargeAndInTheModelsPose) {
  const Geometry part = samples::knot(1);
  const double size = part.bounds().diagonal().norm();
  Geometry plate = transformed(part, randomPose(3));
  const Eigen::Vector3d corner = plate.bounds().center();
  for (int i = 1; i < 9; ++i) {
    const Geometry other = samples::stone(i, 12);
    const auto [row, column] = std::div(i, 3);
    append(plate, transformed(other, Eigen::Translation3d(corner + 8 * size * Eigen::Vector3d(row, 0, column)) *
                                         Eigen::Scaling(5 * size / other.bounds().diagonal().norm())));
  }
  const PageParts page = reportOn(part, plate);
  ASSERT_GE(page.jpegs.size(), 4);
  // The wholes, and then the shared part.
  EXPECT_LT(sharedPixelsOf(page.jpegs[1]).mean(), 0.005);
  EXPECT_THAT(page.markup, HasSubstr("class=\"ring\""));
  const Eigen::ArrayXf of_model = sharedPixelsOf(page.jpegs[2]), of_plate = sharedPixelsOf(page.jpegs[3]);
  EXPECT_GT(of_plate.mean(), 0.1);
  EXPECT_LT((of_model - of_plate).abs().sum(), 0.02 * of_model.sum());
}

TEST_F(Report, ShowsAScanThatDoesNotFitBesideItsModel) {
  save("model.stl", block::model());
  save("scan.pcd", block::frame(block::camera(), 0.1, block::Bump{}));
  ASSERT_EQ(run("inspect model.stl scan.pcd --scale 50000 --tolerance 0.5 --report a.html").status, 3);
  const PageParts page(contentOf("a.html"));
  EXPECT_THAT(page.text, AllOf(HasSubstr("scan.pcd does not fit model.stl"), HasSubstr("Each by itself")));
  EXPECT_EQ(page.jpegs.size(), 2);
}

TEST_F(Report, OfManyFindingsIsBriefAndCanBeCancelled) {
  const std::vector items(40, itemOf(modelNumber(0), attacked(modelNumber(0), {"similarity"})));
  const std::string page = reportPage("", items);
  EXPECT_EQ(PageParts(page).jpegs.size(), 2 * items.size());
  EXPECT_LT(page.size(), 25'000 * items.size());
  EXPECT_THROW(reportPage("", items, {.progress = [](std::size_t, std::size_t) { return false; }}), Cancelled);
}

}  // namespace
}  // namespace pcl_copydetect
