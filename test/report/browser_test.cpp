#include <unistd.h>

#include "pages.h"
#include "support/block.h"

#ifdef BROWSER
namespace pcl_copydetect {
namespace {

using Browser = InFolder;

std::string browse(const std::string& action, const std::string& page) {
  return shell(std::string(
                   BROWSER
                   " --headless --use-angle=swiftshader --enable-unsafe-swiftshader --disable-quic --no-first-run "
                   "--disable-background-networking --disable-component-update --disable-sync "
                   "--user-data-dir=$PWD/profile ") +
               action + (geteuid() == 0 ? " --no-sandbox" : "") + " file://$PWD/" + page)
      .out;
}

/// The page after its scripts have run, without those scripts.
std::string shownBy(const std::string& page) {
  const std::string dom = browse("--dump-dom", page);
  return PageParts(dom.substr(0, dom.find("</main>"))).markup;
}

TEST_F(Browser, ShowsEmbeddedMeshesIn3dWithNamesAsText) {
  const std::string name = "<img src=x onerror=document.write(1)><!--<script>.obj";
  save("model.ply", samples::stone(1, 160));
  save(name, attacked(samples::stone(1, 160), {"crop-40", "mirror"}));
  ASSERT_EQ(run("compare model.ply '" + name + "' --report a.html --embed-meshes").status, 0);
  EXPECT_THAT(shownBy("a.html"),
              AllOf(HasSubstr("<canvas width="), HasSubstr("&lt;script&gt;.obj</bdi> is also a part of"),
                    HasSubstr("A (simplified)"), HasSubstr("holds usable copies")));
}

TEST_F(Browser, ShowsAnEmbeddedInspectionIn3d) {
  save("model.stl", block::model());
  save("scan.pcd", block::frame(block::camera(), 0.1, block::Bump{.height = -2}));
  ASSERT_EQ(run("inspect model.stl scan.pcd --scale 1000 --tolerance 0.5 --report a.html --embed-meshes").status, 3);
  EXPECT_THAT(shownBy("a.html"), AllOf(HasSubstr("<canvas width="), HasSubstr("deviates from"), HasSubstr(">+0.5<"),
                                       HasSubstr("class=\"ring\""), Not(HasSubstr("(simplified)"))));
}

TEST_F(Browser, PrintsEveryPictureOfEveryFinding) {
  saveModels("models", 2);
  save("uploads/a.obj", attacked(modelNumber(0), {"crop-30"}));
  save("uploads/b.obj", modelNumber(1));
  for (int i = 0; i < 12; ++i) save("uploads/own" + std::to_string(i) + ".ply", samples::stone(20 + i, 8));
  ASSERT_EQ(
      shell("pcl_copydetect index a.db models && rm -r models && pcl_copydetect search a.db uploads --report a.html")
          .status,
      0);
  browse("--print-to-pdf=a.pdf", "a.html");
  const std::string pdf = contentOf("a.pdf");
  const PageParts page(contentOf("a.html"));
  EXPECT_GE(page.jpegs.size(), 2 * 14 + 12);
  // A PDF holds a JPEG as it is.
  EXPECT_EQ(std::ranges::count_if(page.jpegs, [&](const std::string& jpeg) { return !pdf.contains(jpeg); }), 0);
}

}  // namespace
}  // namespace pcl_copydetect
#endif
